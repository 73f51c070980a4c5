#pragma once

#include "common/backend/machine_code.hpp"
#include "common/plan/plan.hpp"
#include "vulkan/backend/context.hpp"

namespace lanewise::vulkan {

// Compiles the shader afresh, and runs nothing. Throws Unsupported if the driver keeps its code to
// itself.
MachineCode machine_code(const Context& context, const Launch& launch);

}  // namespace lanewise::vulkan
