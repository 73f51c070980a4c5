#pragma once

#include <string>

#include "common/plan/code.hpp"
#include "vulkan/frontend/spirv.hpp"

namespace lanewise::vulkan {

// Compiles what amended_hlsl made of the code. shaderc would optimise it at once, and lose the
// order that the marks rely on, so this calls glslang itself. Throws InputError.
Spirv compile_amended_hlsl(const std::string& text, const Code& code, std::uint32_t vulkan_minor);

}  // namespace lanewise::vulkan
