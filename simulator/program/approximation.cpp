#include "simulator/program/approximation.hpp"

#include <algorithm>
#include <numbers>

namespace lanewise::sim {
namespace {

// NVIDIA multiplies the argument by 1/2pi in a float, so the phase is only as exact as that.
// Outside [-pi, pi] Vulkan promises nothing.
ErrorBound bound_of_sine(Accuracy accuracy, bool is_half) {
  const double near_zero = accuracy == Accuracy::as_hardware ? 0x1p-21 : is_half ? 0x1p-7 : 0x1p-11;
  return {.by_operand = 0x1p-23,
          .low = -std::numbers::pi,
          .high = std::numbers::pi,
          .inside = near_zero,
          .outside = accuracy == Accuracy::never_exact ? 1 : near_zero,
          .most = 1};
}

ErrorBound bound_of_function(Function function, Accuracy accuracy, bool is_half) {
  switch (function) {
    case Function::exp:
    case Function::exp2:
      if (accuracy == Accuracy::as_hardware) return {.ulps = 2};
      return {.ulps = is_half ? 1.0 : 3.0, .ulps_by_operand = 2};
    case Function::log:
    case Function::log2:
      return {.ulps = 3, .low = 0.5, .high = 2, .inside = is_half ? 0x1p-7 : 0x1p-21};
    case Function::sin:
    case Function::cos: return bound_of_sine(accuracy, is_half);
    case Function::tanh: return {.ulps = 2, .relative = 0x1p-11};
    case Function::asin:
    case Function::acos:
    case Function::atan:
    case Function::atan2: return {.ulps = is_half ? 5.0 : 4096.0};
    default: return {.ulps = 2};
  }
}

}  // namespace

double ErrorBound::at(double operand, double value, double ulp) const {
  const double size = std::min(std::fabs(operand), kLargestOperand);
  return std::max({(ulps + ulps_by_operand * size) * ulp, relative * std::fabs(value),
                   operand >= low && operand <= high ? inside : outside, by_operand * size});
}

// From "Precision of Individual Operations" in Vulkan's specification, and from the notes to PTX's
// approximate instructions.
ErrorBound error_bound(const Instruction& instruction) {
  const Accuracy accuracy = instruction.accuracy;
  ErrorBound bound{.ulps = accuracy == Accuracy::as_hardware ? 2 : 2.5};
  if (instruction.op == Op::function)
    bound =
        bound_of_function(instruction.get<Function>(), accuracy, bits_of(instruction.type) == 16);
  if (accuracy != Accuracy::never_exact) return bound;

  bound.moves_exact = true;
  bound.moves_zero = bound.inside != 0;
  // A root is 1 / inversesqrt(), and a double need be only as precise as a float.
  if (instruction.op == Op::square_root) bound.ulps += 2;
  if (instruction.type == Scalar::f64) bound.ulps *= 0x1p29;
  return bound;
}

u64 approximated(const Instruction& instruction, double value, u64 a, u64 b) {
  const Scalar type = instruction.type;
  const ErrorBound bound = error_bound(instruction);
  const u64 nearest = from_double(type, value);
  const double rounded = to_double(type, nearest);
  if (!std::isfinite(rounded) || (rounded == 0 && !bound.moves_zero) ||
      (rounded == value && !bound.moves_exact))
    return nearest;

  const FloatFormat& format = format_of(type);
  const double ulp =
      std::ldexp(1, std::max(std::ilogb(value), format.least_exponent()) - format.fraction_bits);
  const double error =
      bound.at(to_double(type, instruction.flushes ? flushed(type, a) : a), value, ulp);
  const bool upward = (((a * 3 + b) * kDirectionHash) >> 63 != 0) != instruction.errs_other_way;
  const double moved = std::clamp(value + (upward ? error : -error), -bound.most, bound.most);
  return from_double(type, moved, upward ? Rounding::down : Rounding::up, true);
}

}  // namespace lanewise::sim
