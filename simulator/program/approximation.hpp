#pragma once

// How far from the true value a quotient, a root or a function may be.

#include <cmath>

#include "simulator/program/instruction.hpp"

namespace lanewise::sim {

// The error is the largest of these parts.
struct ErrorBound {
  static constexpr double kLargestOperand = 0x1p200;  // An infinite one counts as this.

  double ulps = 0;
  double ulps_by_operand = 0;  // more for each unit of the first operand
  double relative = 0;
  double by_operand = 0;  // absolute, for each unit of the operand

  // Absolute, for an operand in [low, high] and for any other.
  double low = 0;
  double high = 0;
  double inside = 0;
  double outside = 0;

  double most = HUGE_VAL;  // that a result's magnitude can be
  bool moves_exact = false;
  bool moves_zero = false;

  [[nodiscard]] double at(double operand, double value, double ulp) const;
};

// For an instruction whose accuracy is not `rounded`.
ErrorBound error_bound(const Instruction& instruction);

// The top bit of (3a + b) times this says which way a result errs, so equal operands give equal
// results.
constexpr u64 kDirectionHash = 0x9e3779b97f4a7c15;

// The bits of a result that is as far from `value` as its instruction permits.
u64 approximated(const Instruction& instruction, double value, u64 a, u64 b);

}  // namespace lanewise::sim
