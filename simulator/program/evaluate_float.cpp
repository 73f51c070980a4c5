// Floats narrower than f64 are computed in doubles. An inexact result gets an odd last bit, after
// which rounding it again, in any direction, gives what a single rounding would.

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>

#include "simulator/program/approximation.hpp"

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
    // A quotient or a root that is not exact is never that near to a narrower float.
    case Op::divide: return a / b;
    default: return std::sqrt(a);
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
