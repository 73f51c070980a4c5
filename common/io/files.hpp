#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "common/data/element.hpp"

namespace lanewise {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// The whole of a regular file. Throws InputError with the path and the cause.
Bytes read_file(const std::filesystem::path& path, std::size_t max_bytes = SIZE_MAX);

// Likewise for a file of the program's own, which is not noted as an input (watch.hpp).
Bytes read_own_file(const std::filesystem::path& path, std::size_t max_bytes = SIZE_MAX);

// Without a byte order mark, and with "\n" for each "\r\n".
std::string read_text_file(const std::filesystem::path& path, std::size_t max_bytes);

// Writes `parts`, one after another, whole or not at all, and makes any folders that are missing.
// A stream, such as a pipe or /dev/stdout, is written to and not replaced.
void write_file(const std::filesystem::path& path,
                std::initializer_list<std::span<const std::byte>> parts);

// Whether `write_file(output)` would land on `file`, however each is spelt. Neither need exist.
bool would_overwrite(const std::filesystem::path& output, const std::filesystem::path& file);

// Throws if the text is lost, unless that is because the reader has stopped reading.
void write_standard_output(std::string_view text);

// Throws InputError if `write_file` could not create `path`, so that a long run is not wasted.
void require_writable(const std::filesystem::path& path);

inline std::span<const std::byte> bytes_of(std::string_view text) {
  return std::as_bytes(std::span(text));
}

inline std::string_view text_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace lanewise
