#pragma once

#include "common/run/run_case.hpp"
#include "verify/variations/driver_output.hpp"

namespace lanewise {

// What run_case is to a real device, for --device sim. The shader runs at each of the case's lanes.
Result simulate_case(const OpenDevice& opened, const Case& request);

// For a case that a real device has had. The answer has `simulated` and `coverage`, a
// `kernel_check` if an exercise's cannot be compiled, and as its own findings, notes and gaps those
// about `driver`.
Result simulate_beside_device(const OpenDevice& opened, const Case& request,
                              const DriverOutput& driver);

}  // namespace lanewise
