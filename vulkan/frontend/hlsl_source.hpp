#pragma once

// Where glslang reads HLSL otherwise than dxc does, in ways that its SPIR-V no longer shows.

#include <optional>
#include <string>

namespace lanewise::vulkan {

// glslang evaluates every operand of ?:, && and ||, and HLSL 2021 only those that it needs. So each
// operand that could tell is marked by a call to an empty function, whose name is this, one of the
// letters below, and the operator's number.
constexpr std::string_view kMarkPrefix = "lanewise_mark_";
enum class Mark : char { condition = 'c', if_true = 't', if_false = 'f' };

// Preprocessed HLSL with those marks, and with a WaveActiveAllEqual that answers for each
// component. Nothing, if it needs neither. Throws InputError for `half`.
std::optional<std::string> amended_hlsl(std::string_view preprocessed, const std::string& file);

}  // namespace lanewise::vulkan
