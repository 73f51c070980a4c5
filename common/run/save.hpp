#pragma once

#include "common/plan/case.hpp"
#include "common/result/result.hpp"
#include "common/run/observation.hpp"

namespace lanewise {

// Writes each side's inputs and outputs under the case's `save_to`. A failure becomes the result's
// `save_error`, and leaves its verdict as it is.
void save_buffers(const Case& request, std::span<const ObservedSide> sides, Result& result);

// Calls `run`, whose files replace those under `save_to` only once all are written, and notes where
// they are. So a worker that fails or is killed leaves the old set whole.
Result run_and_save(const Case& request, const std::function<Result(const Case&)>& run);

}  // namespace lanewise
