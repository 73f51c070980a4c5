#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/plan/code.hpp"
#include "vulkan/frontend/spirv.hpp"

namespace lanewise::vulkan {

std::string compiler_version();
bool compiles_cooperative_matrices();

// SPIR-V with line numbers, from GLSL or HLSL, through the disk cache. It is not optimised: the
// driver does that, and reflection must see the bindings that the shader does not use. A source
// that is SPIR-V already is validated. Throws InputError with the log.
Spirv compile(const Code& code);

}  // namespace lanewise::vulkan
