#pragma once

#include "verify/variations/float_doubt.hpp"

namespace lanewise {

// The result of a run of the case `asked`, with no finding that rests on a guess, and no pass that
// rests on one or on nothing. Those are `undecided`, and a gap says why.
Result careful_result(const SimulatedRun& run, const Case& asked, FloatDoubt& doubt);

// Makes a passing result of both sides `undecided` if a GPU's approximations could break it.
void doubt_agreement(const SimulatedRun& run, Result& result);

}  // namespace lanewise
