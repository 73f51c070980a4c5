#pragma once

// The runs of verify/variations, made in a worker.

#include "common/worker/worker.hpp"
#include "verify/variations/variations.hpp"

namespace lanewise {

WidthRun run_at_width(Worker& worker, const Case& request, const Snapshot& standard,
                      Worker::Seconds timeout);
Variations simulate_variations(Worker& worker, const Case& request, const std::string& profile,
                               Worker::Seconds timeout);
Result simulate_both_sides(Worker& worker, const Case& request, Worker::Seconds timeout);

// The worker's end of those.
Calls variation_calls();

}  // namespace lanewise
