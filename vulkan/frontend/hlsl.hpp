#pragma once

#include <string>

#include "vulkan/frontend/spirv.hpp"

namespace lanewise::vulkan {

// glslang gives some of HLSL's operations the meaning of their GLSL namesakes. This gives them
// HLSL's own, as dxc does: the WavePrefix functions leave out the lane itself, a shift is masked to
// its width, a remainder has the sign of the dividend, and min, max and clamp pass over a NaN.
Spirv with_meanings_of_hlsl(Spirv words, const std::string& file);

}  // namespace lanewise::vulkan
