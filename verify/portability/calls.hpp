#pragma once

// The runs of verify/variations, made in a worker.

#include "common/run/run_case.hpp"
#include "common/worker/worker.hpp"
#include "verify/variations/variations.hpp"

namespace lanewise {

WidthRun run_at_width(Worker& worker, const Case& request, const Snapshot& standard,
                      Worker::Seconds timeout);
Variations simulate_variations(Worker& worker, const Case& request, const std::string& profile,
                               Worker::Seconds timeout);
// Follows the run of the same case.
Result simulate_beside_device(Worker& worker, const Case& request, Worker::Seconds timeout);

// The worker's end of those, and of Worker::run.
Calls case_calls(GapExplainer explain_gap);

}  // namespace lanewise
