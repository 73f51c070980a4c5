#pragma once

// The files that a user's kernel includes.

#include "common/plan/code.hpp"

namespace lanewise::cuda {

// Copies of the headers that start with a byte order mark, over which NVRTC stumbles in a file that
// it reads itself. Their folders are added to `folders`.
std::vector<Source> marked_headers(const Code& code, std::vector<std::string>& folders);

// The headers that NVRTC read, from the JSON that --fdevice-time-trace writes. It has no other way
// to list them.
std::vector<std::filesystem::path> headers_in_trace(std::string_view trace);

// Likewise from the rule for make that nvcc writes.
std::vector<std::filesystem::path> headers_in_rule(std::string_view rule);

// `headers`, and the places where a new file would be found before one of them.
Dependencies dependencies_of(const Code& code, std::span<const std::filesystem::path> headers);

// Likewise where the compiler does not say what it read. They are known only if every #include
// spells out its file.
Dependencies scanned_dependencies(const Code& code);

}  // namespace lanewise::cuda
