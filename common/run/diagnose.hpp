#pragma once

#include <vector>

#include "common/check/checked_workload.hpp"

namespace lanewise {

// The findings of the side `api`, with an explanation for each that concerns single elements.
// A side that did not run is null.
std::vector<Finding> explained_findings(const Plan& plan,
                                        const PerApi<const CheckedWorkload*>& sides, Api api,
                                        u32 width);

}  // namespace lanewise
