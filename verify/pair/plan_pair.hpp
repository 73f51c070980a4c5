#pragma once

#include "common/plan/case.hpp"
#include "common/plan/plan.hpp"

namespace lanewise {

// Of all buffers together, where the simulator fills only what is touched.
constexpr u64 kMostSimulatedBytes = u64{256} << 30;

// It does not overflow.
long double bytes_of_all(std::span<const Buffer> buffers);

// Reads the manifest that `request` names. Every expression is evaluated, and every size held
// against the device's limits, before any buffer is filled.
Plan plan_pair(const Case& request, const Device& device);

}  // namespace lanewise
