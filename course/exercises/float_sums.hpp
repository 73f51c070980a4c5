#pragma once

#include <cmath>
#include <limits>
#include <span>

#include "common/data/element.hpp"
#include "common/plan/rule.hpp"

namespace lanewise {

// Every whole number up to this is a float, so sums that stay within it are exact in any order.
constexpr i64 kExactInFloat = i64{1} << 24;

struct BoundedSum {
  float value = 0;
  WithinTolerance bound;
};

// The sum of `x`, and how far from it a float sum can lie in which no element passes through more
// than `depth` additions: each rounds by at most 2^-24 of its result, or flushes a denormal.
inline BoundedSum bounded_sum(std::span<const float> x, u64 depth) {
  double sum = 0;
  double magnitude = 0;
  for (const float value : x) {
    sum += value;
    magnitude += std::fabs(value);
  }
  const double growth =
      std::expm1(static_cast<double>(depth + 1) * 0x1p-24);  // +1: rounding `value`
  const double flushed = 2 * static_cast<double>(x.size()) * std::numeric_limits<float>::min();
  return {static_cast<float>(sum), {.absolute = growth * magnitude + flushed}};
}

}  // namespace lanewise
