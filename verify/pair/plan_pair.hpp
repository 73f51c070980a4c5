#pragma once

#include "common/plan/case.hpp"
#include "common/plan/plan.hpp"

namespace lanewise {

// Reads the manifest that `request` names. Every expression is evaluated, and every size held
// against the device's limits, before any buffer is filled.
Plan plan_pair(const Case& request, const Device& device);

}  // namespace lanewise
