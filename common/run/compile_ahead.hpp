#pragma once

#include <span>

#include "common/plan/case.hpp"
#include "common/run/open_device.hpp"

namespace lanewise {

// Compiles, on every core, those of the cases whose variants ask for it. It has finished before
// any of them is timed.
void compile_ahead(OpenDevice& opened, std::span<const Case> cases);

}  // namespace lanewise
