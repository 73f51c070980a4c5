// An optimiser hides faults, since it may assume that there are none: an unset variable takes any
// value that suits it, and a racing load is replaced by what was stored. It also makes up races, by
// turning `if (t == 0) v += s[0]` into a load by every thread and a selection. So a kernel is run a
// second time, compiled with -G.
#pragma once

#include "common/backend/backend.hpp"

namespace lanewise {

using SimulatorMaker = decltype(Language::simulator);

// A simulator of kernels whose findings are those of both runs. The second has `budget`, and runs a
// sample of blocks past it; with none, it is made only to test a race.
SimulatorMaker also_as_written(SimulatorMaker simulator, u64 budget);

}  // namespace lanewise
