#pragma once

#include "common/result/result.hpp"
#include "course/exercises/exercise.hpp"

namespace lanewise {

// Adds what follows from setting each time beside the others: the share of the copy bandwidth,
// whether it is launch-bound, and on a GPU the facts `slowdown` or `speedup`, and `compared_with`.
void relate_times(Report& report);

// Whether `candidate` is the case that `comparison` holds `result` against.
bool is_baseline(const Result& candidate, const Result& result, const TimeComparison& comparison);

}  // namespace lanewise
