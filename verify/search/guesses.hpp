#pragma once

// Which value of an input or a param would make the operands of a comparison equal.

#include "common/backend/observations.hpp"
#include "verify/pair/fill.hpp"

namespace lanewise {

// From one run in which it was `value`: as if an operand were that value plus a constant, or some
// of its bits.
std::vector<Element> guesses_from(const NumberRange& range, Element value,
                                  const MetComparison& met);

// A value that was tried, and the left operand less the right.
struct Gauged {
  long double value = 0;
  long double gap = 0;
};

// From several runs: by the secant, and by bisection once the gap has changed its sign.
std::optional<Element> root_between(const NumberRange& range, std::vector<Gauged> tried);

// The numbers next to `value`, on either side.
std::vector<Element> neighbours_of(const NumberRange& range, Element value);

}  // namespace lanewise
