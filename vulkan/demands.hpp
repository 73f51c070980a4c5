#pragma once

#include "common/plan/demands.hpp"
#include "common/plan/plan.hpp"

namespace lanewise::vulkan {

// Read from the SPIR-V and the launches, for subgroups of `width` lanes.
Demands demands_of(const Plan& plan, u32 width);

}  // namespace lanewise::vulkan
