#pragma once

#include "common/result/result.hpp"

namespace lanewise {

// Adds what follows from setting each time beside the others: the share of the copy bandwidth,
// whether it is launch-bound, and the facts `slowdown` and `speedup`.
void relate_times(Report& report);

}  // namespace lanewise
