#pragma once

// An exercise teaches by the time of one case against that of its simplest.

#include "common/result/result.hpp"
#include "course/exercises/exercise.hpp"

namespace lanewise {

// Whether `candidate` is the case that `result`, of that exercise, is held against.
bool is_baseline_in(const Exercise& exercise, const Result& candidate, const Result& result);

// "172× as slow", "1.25× as fast" or "about as fast", on the first side that timed both. Empty if
// none did.
std::string time_factor(const Result& result, const Result& baseline);

}  // namespace lanewise
