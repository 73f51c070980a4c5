#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise {

std::string join(std::span<const std::string> parts, std::string_view separator = ", ");

// The parts between the separators; one, if there is none.
std::vector<std::string> split(std::string_view text, char separator);

// Without white space at either end.
std::string_view trimmed(std::string_view text);

// With A to Z as a to z.
std::string in_lower_case(std::string text);

// As one word of a shell command.
std::string shell_word(const std::string& text);

// "512 B", "1.5 GiB".
std::string format_bytes(std::uint64_t bytes);

// "0, 4-7", for numbers in order.
std::string as_ranges(std::span<const std::uint64_t> numbers);

// "1 element", "3 elements".
std::string plural(std::uint64_t count, std::string_view noun);

// " (did you mean 'x'?)" for the nearest of `known`, or nothing when none is near.
std::string suggestion(std::string_view name, std::span<const std::string> known);

// The whole of `text` as a decimal integer.
std::optional<std::int64_t> parse_integer(std::string_view text);

// The same, or a power of two written "2^10".
std::optional<std::int64_t> parse_size(std::string_view text);

// An environment variable, unless it is unset or empty.
std::optional<std::string> environment(const char* name);

}  // namespace lanewise
