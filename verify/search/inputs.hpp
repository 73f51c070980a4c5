#pragma once

#include "common/plan/case.hpp"
#include "verify/pair/fill.hpp"

namespace lanewise {

// A buffer that is filled at random, and so may hold anything in its range.
struct RandomInput {
  std::string buffer;
  std::vector<std::optional<NumberRange>> fields;  // as Filler::random_ranges

  // Whether the pattern is anything new in its range.
  [[nodiscard]] bool suits(InputPattern::Kind kind) const;
};

std::vector<RandomInput> random_inputs(const Manifest& manifest, const Case& request);

// The kinds that take no values, the likeliest to show a fault first.
std::vector<InputPattern::Kind> plain_pattern_kinds();

// `base` with each pattern in turn, in all of those inputs that it suits.
std::vector<Case> with_each_pattern(const Case& base, std::span<const RandomInput> inputs);

}  // namespace lanewise
