// Floats narrower than f64 are computed in doubles. An inexact result gets an odd last bit, after
// which rounding it again, in any direction, gives what a single rounding would.

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>

#include "simulator/program/instruction.hpp"

namespace lanewise::sim {
namespace {

// `value` is the double nearest to the true result, and `error` has the sign of what it lacks.
double made_odd(double value, double error) {
  const bool is_even = std::bit_cast<u64>(value) % 2 == 0;
  if (!std::isfinite(value) || !is_even || !(error < 0 || error > 0)) return value;
  return std::nextafter(value, std::copysign(HUGE_VAL, error));
}

double odd_sum(double a, double b, Rounding rounding) {
  const double sum = a + b;
  if (sum == 0 && rounding == Rounding::down) return -(-a - b);  // There, x - x is -0.
  const double b_part = sum - a;
  return made_odd(sum, (a - (sum - b_part)) + (b - b_part));
}

double odd_result(const Instruction& instruction, double a, double b, double c) {
  switch (instruction.op) {
    case Op::add: return odd_sum(a, b, instruction.rounding);
    case Op::subtract: return odd_sum(a, -b, instruction.rounding);
    case Op::multiply: return a * b;
    case Op::fma: return odd_sum(a * b, c, instruction.rounding);
    case Op::divide: return made_odd(a / b, std::fma(-(a / b), b, a) * b);
    default: return made_odd(std::sqrt(a), std::fma(-std::sqrt(a), std::sqrt(a), a));
  }
}

// The operands and the result are volatile, so that the work stays between the changes of mode.
double double_result(const Instruction& instruction, double first, double second, double third) {
  const volatile double a = first;
  const volatile double b = second;
  const volatile double c = third;
  constexpr std::array kModes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD, FE_TONEAREST};
  const int mode = kModes.at(static_cast<std::size_t>(instruction.rounding));
  if (mode != FE_TONEAREST) std::fesetround(mode);
  volatile double result = 0;
  switch (instruction.op) {
    case Op::add: result = a + b; break;
    case Op::subtract: result = a - b; break;
    case Op::multiply: result = a * b; break;
    case Op::fma: result = std::fma(a, b, c); break;
    case Op::divide: result = a / b; break;
    default: result = std::sqrt(a);
  }
  if (mode != FE_TONEAREST) std::fesetround(FE_TONEAREST);
  return result;
}

// Which NaN the host would give depends on its processor. This is the one that NVIDIA gives.
double with_chosen_nan(double result, std::initializer_list<double> operands) {
  constexpr u64 kQuiet = u64{1} << 51;
  if (!std::isnan(result)) return result;
  for (const double operand : operands) {
    if (std::isnan(operand)) return std::bit_cast<double>(std::bit_cast<u64>(operand) | kQuiet);
  }
  return std::bit_cast<double>(~u64{0} << 51);
}

double extreme(bool wants_less, double a, double b) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) ? b : a;
  const bool is_less = a < b || (a == b && std::signbit(a));
  return is_less == wants_less ? a : b;
}

double true_value(Function function, double a, double b) {
  int exponent = 0;
  switch (function) {
    case Function::exp: return std::exp(a);
    case Function::exp2: return std::exp2(a);
    case Function::log: return std::log(a);
    case Function::log2: return std::log2(a);
    case Function::pow: return std::pow(a, b);
    case Function::inverse_sqrt: return 1 / std::sqrt(a);
    case Function::sin: return std::sin(a);
    case Function::cos: return std::cos(a);
    case Function::tan: return std::tan(a);
    case Function::asin: return std::asin(a);
    case Function::acos: return std::acos(a);
    case Function::atan: return std::atan(a);
    case Function::atan2: return std::atan2(a, b);
    case Function::sinh: return std::sinh(a);
    case Function::cosh: return std::cosh(a);
    case Function::tanh: return std::tanh(a);
    case Function::asinh: return std::asinh(a);
    case Function::acosh: return std::acosh(a);
    case Function::atanh: return std::atanh(a);
    case Function::fraction_of: return std::frexp(a, &exponent);
    case Function::exponent_of: std::frexp(a, &exponent); break;
  }
  return exponent;
}

// From the table "Precision of GLSL.std.450 Instructions" in Vulkan's specification, and from the
// notes to PTX's approximate instructions.
double permitted_error(const Instruction& instruction, double operand, double value) {
  const FloatFormat& format = format_of(instruction.type);
  const double ulp =
      std::ldexp(1, std::max(std::ilogb(value), format.least_exponent()) - format.fraction_bits);
  const bool is_half = format.size() == 2;
  const bool in_hardware = instruction.accuracy == Accuracy::as_hardware;
  if (instruction.op != Op::function) return (in_hardware ? 2 : 2.5) * ulp;
  switch (instruction.get<Function>()) {
    case Function::exp:
    case Function::exp2:
      return (in_hardware ? 2 : (is_half ? 1 : 3) + 2 * std::fabs(operand)) * ulp;
    case Function::log:
    case Function::log2: return operand < 0.5 || operand > 2 ? 3 * ulp : is_half ? 0x1p-7 : 0x1p-21;
    case Function::sin:
    case Function::cos: return in_hardware ? 0x1p-21 : is_half ? 0x1p-7 : 0x1p-11;
    case Function::tanh: return std::max(2 * ulp, 0x1p-11 * std::fabs(value));
    case Function::asin:
    case Function::acos:
    case Function::atan:
    case Function::atan2: return (is_half ? 5 : 4096) * ulp;
    default: return 2 * ulp;
  }
}

// The operands choose the direction, so that equal operands give equal results.
u64 approximated(const Instruction& instruction, double value, u64 a, u64 b) {
  const Scalar type = instruction.type;
  const u64 nearest = from_double(type, value);
  const double rounded = to_double(type, nearest);
  const bool stays = rounded == value && instruction.accuracy != Accuracy::never_exact;
  if (stays || rounded == 0 || !std::isfinite(rounded)) return nearest;

  const double error = permitted_error(instruction, to_double(type, a), value);
  const bool upward = ((a * 3 + b) * 0x9e3779b97f4a7c15) >> 63 != 0;
  double moved = value + (upward ? error : -error);
  const auto function = instruction.get<Function>();
  if (instruction.op == Op::function && (function == Function::sin || function == Function::cos)) {
    moved = std::clamp(moved, -1.0, 1.0);
  }
  return from_double(type, moved, upward ? Rounding::down : Rounding::up, true);
}

double unrounded(const Instruction& instruction, u64 a_bits, u64 b_bits, u64 c_bits) {
  const Scalar type = instruction.type;
  const auto operand = [&](u64 bits) {
    return to_double(type, instruction.flushes ? flushed(type, bits) : bits);
  };
  const double a = operand(a_bits);
  if (instruction.op == Op::scale) {
    const auto exponent = static_cast<i32>(b_bits);
    return std::ldexp(a, type == Scalar::f64 ? exponent : std::clamp(exponent, -400, 400));
  }
  const double b = operand(b_bits);
  const double c = operand(c_bits);
  double result = 0;
  switch (instruction.op) {
    case Op::minimum:
    case Op::maximum: result = extreme(instruction.op == Op::minimum, a, b); break;
    case Op::remainder: result = std::fmod(a, b); break;
    case Op::round_to_whole: result = whole_by(instruction.rounding, a); break;
    case Op::function: result = true_value(instruction.get<Function>(), a, b); break;
    default:
      result = type == Scalar::f64 ? double_result(instruction, a, b, c)
                                   : odd_result(instruction, a, b, c);
  }
  return instruction.op == Op::divide ? with_chosen_nan(result, {a, b})
                                      : with_chosen_nan(result, {b, c, a});
}

}  // namespace

u64 evaluate_float(const Instruction& instruction, u64 a, u64 b, u64 c) {
  const double value = unrounded(instruction, a, b, c);
  const u64 bits = instruction.accuracy == Accuracy::rounded
                       ? from_double(instruction.type, value, instruction.rounding)
                       : approximated(instruction, value, a, b);
  if (!instruction.flushes) return bits;
  // A result is flushed unless it would be normal even with every bit of a normal number's
  // fraction.
  const u64 sign = sign_bit_of(instruction.type);
  const u64 least_normal = u64{1} << format_of(instruction.type).fraction_bits;
  const bool rounded_up_to_normal =
      (bits & ~sign) == least_normal &&
      (from_double(instruction.type, 2 * value, instruction.rounding) & ~sign) < 2 * least_normal;
  return rounded_up_to_normal ? bits & sign : flushed(instruction.type, bits);
}

}  // namespace lanewise::sim
