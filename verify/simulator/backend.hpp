#pragma once

#include "common/backend/backend.hpp"

namespace lanewise::sim {

// The simulator, as one side's device. It has an H100's limits.
std::unique_ptr<Backend> open_simulator(Api api, const SimulatorOptions& options);

}  // namespace lanewise::sim
