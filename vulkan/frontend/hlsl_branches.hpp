#pragma once

#include "vulkan/frontend/module.hpp"

namespace lanewise::vulkan {

// Puts each operand that hlsl_source.hpp has marked under a branch on its condition. The module
// must be as glslang made it, with every operand's code in the order of the source.
Spirv with_lazy_operands(const Module& module);

}  // namespace lanewise::vulkan
