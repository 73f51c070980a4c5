#pragma once

#include "vulkan/frontend/module.hpp"

namespace lanewise::vulkan {

// The module as a driver gets it: without its source and lines, and with true lengths.
//
// A guard band is bound with its buffer, or a stray write could be dropped before reaching it.
// That would lengthen what .length() returns, so `surplus` gives, by variable, how many elements to
// take off again.
Spirv patched_for_driver(const Module& module, const std::map<Id, Word>& surplus = {});

}  // namespace lanewise::vulkan
