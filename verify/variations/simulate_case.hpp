#pragma once

#include "common/run/run_case.hpp"

namespace lanewise {

// What run_case is to a real device, for --device sim. The shader runs at each of the case's lanes.
Result simulate_case(const OpenDevice& opened, const Case& request);

// Kernel against shader at 32 lanes, for a case that has run without a GPU. Of the result only
// `simulated` counts, or `kernel_check` if the kernel cannot be compiled. A lone shader has
// neither.
Result simulate_both_sides(const OpenDevice& opened, const Case& request);

}  // namespace lanewise
