#pragma once

#include "common/backend/backend.hpp"

namespace lanewise::vulkan {

// Compiles a plan's shaders, holds their arguments to them, and says what they need of a device.
Inspection inspect(const Plan& plan);

}  // namespace lanewise::vulkan
