#pragma once

#include "common/backend/backend.hpp"

namespace lanewise::vulkan {

// The faults of the probed device's driver that the plan's shaders could meet.
std::vector<KnownFault> known_faults(const Plan& plan, const Device& probed);

}  // namespace lanewise::vulkan
