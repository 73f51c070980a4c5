#pragma once

#include <span>

#include "common/plan/case.hpp"
#include "common/result/result.hpp"

namespace lanewise {

// Adds the answer of simulate_beside_device to a real device's result, and settles what the two
// have left open between them. The case's `sides` are those that were wanted.
void join_verdicts(Result answer, const Case& request, const System& system, Result& result);

// A sweep may well include a size of 0, so such a case is left open only if its pair has no other.
void excuse_empty_cases(std::span<Result> results);

}  // namespace lanewise
