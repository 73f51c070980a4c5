#pragma once

#include "verify/variations/simulated_run.hpp"

namespace lanewise {

// Runs one side of `first` again, with the lanes of each atomic in another order, and with the
// stale reads that the memory model allows. The answer has `findings`, `varied`, `not_covered` and
// `gaps`.
Portability vary_orderings(const SimulatedRun& first, Api api);

}  // namespace lanewise
