#pragma once

// A guard band is bound with its buffer, or a stray write could be dropped before reaching it.
// That would lengthen what .length() returns, so the guard is subtracted from it again.

#include <cstdint>
#include <map>
#include <set>

#include "vulkan/compiler.hpp"

namespace lanewise::vulkan {

// The variables that an OpArrayLength reads.
std::set<std::uint32_t> measured_variables(const Spirv& spirv);

// `surplus` gives, by variable, how many elements to take off each such length.
Spirv shorten_lengths(const Spirv& spirv, const std::map<std::uint32_t, std::uint32_t>& surplus);

}  // namespace lanewise::vulkan
