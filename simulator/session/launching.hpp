#pragma once

#include "simulator/detectors/findings.hpp"
#include "simulator/session/launch.hpp"

namespace lanewise::sim {

// Tries a launch in ever more careful ways until one stands. The result is that of the most
// careful: the mode, the number of cores and the suspects change only how long it takes.
Findings run_launch(const LaunchRequest& request, const Grid& grid, const SimulatorOptions& options,
                    LaunchResult& result);

}  // namespace lanewise::sim
