#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/plan/code.hpp"

namespace lanewise::vulkan {

using Spirv = std::vector<std::uint32_t>;

std::string compiler_version();

// SPIR-V, through the disk cache. It is not optimised: the driver does that, and reflection must
// see the bindings that the shader does not use. A source that is SPIR-V already is validated.
// Throws InputError with the log.
Spirv compile(const Code& code);

}  // namespace lanewise::vulkan
