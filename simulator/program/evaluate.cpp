#include <algorithm>
#include <bit>
#include <cmath>

#include "simulator/program/instruction.hpp"

namespace lanewise::sim {
namespace {

__extension__ using Wide = __int128;

Wide whole_value(Scalar type, u64 bits) {
  return is_signed(type) ? Wide{signed_value(type, bits)} : Wide{bits};
}

u64 clamped(Scalar type, Wide value) {
  const Wide highest = is_signed(type) ? sign_bit_of(type) - 1 : mask_of(type);
  return static_cast<u64>(std::clamp(value, is_signed(type) ? -highest - 1 : 0, highest));
}

u64 reversed(u64 bits) {
  u64 result = 0;
  for (int bit = 0; bit < 64; ++bit) result = result << 1 | (bits >> bit & 1);
  return result;
}

u64 high_product(Scalar type, u64 a, u64 b) {
  __extension__ using Unsigned = unsigned __int128;
  const Unsigned product =
      static_cast<Unsigned>(whole_value(type, a)) * static_cast<Unsigned>(whole_value(type, b));
  return static_cast<u64>(product >> bits_of(type));
}

u64 evaluate_integer(const Instruction& instruction, u64 a, u64 b) {
  const Scalar type = instruction.type;
  const Wide x = whole_value(type, a);
  const Wide y = whole_value(type, b);
  switch (instruction.op) {
    case Op::add: return instruction.saturates ? clamped(type, x + y) : a + b;
    case Op::subtract: return instruction.saturates ? clamped(type, x - y) : a - b;
    case Op::multiply: return a * b;
    case Op::multiply_high: return high_product(type, a, b);
    case Op::divide: return y == 0 ? ~u64{0} : static_cast<u64>(x / y);
    case Op::remainder: return y == 0 ? ~u64{0} : static_cast<u64>(x % y);
    case Op::minimum: return x < y ? a : b;
    case Op::maximum: return x > y ? a : b;
    case Op::shift_left: return b >= 64 ? 0 : a << b;
    case Op::shift_right: return static_cast<u64>(x >> std::min<u64>(b, 64));
    case Op::count_ones: return std::popcount(a);
    case Op::count_leading_zeros: return bits_of(type) - std::bit_width(a);
    case Op::reverse_bits: return reversed(a) >> (64 - bits_of(type));
    case Op::wrap_increment: return a >= b ? 0 : a + 1;
    case Op::wrap_decrement: return a == 0 || a > b ? b : a - 1;
    default: return 0;
  }
}

Outcomes outcome_of(const Instruction& instruction, u64 a, u64 b) {
  const Scalar type = instruction.type;
  const auto outcome = [](auto x, auto y) {
    return x < y ? kLess : x > y ? kGreater : x == y ? kEqual : kUnordered;
  };
  if (!is_float(type)) return outcome(whole_value(type, a), whole_value(type, b));
  if (!instruction.flushes) return outcome(to_double(type, a), to_double(type, b));
  return outcome(to_double(type, flushed(type, a)), to_double(type, flushed(type, b)));
}

// To or from f64, a NaN becomes quiet and keeps its sign and the top of its fraction.
u64 converted_nan(Scalar to, Scalar from, u64 bits) {
  const int kept = format_of(to).fraction_bits;
  const u64 fraction = bits << (64 - format_of(from).fraction_bits) >> (64 - kept);
  return ((bits & sign_bit_of(from)) != 0 ? sign_bit_of(to) : 0) | format_of(to).overflow() |
         u64{1} << (kept - 1) | fraction;
}

u64 converted(const Instruction& instruction, u64 bits) {
  const Scalar from = instruction.from;
  const Scalar to = instruction.type;
  if (!is_float(from)) {
    const Wide value = whole_value(from, bits);
    if (!is_float(to)) return instruction.saturates ? clamped(to, value) : static_cast<u64>(value);
    return round_to(to, value < 0, static_cast<u64>(value < 0 ? -value : value), 0,
                    instruction.rounding, instruction.saturates);
  }
  if (instruction.flushes) bits = flushed(from, bits);
  if (is_float(to)) {
    const bool keeps_nan =
        (to == Scalar::f64 || from == Scalar::f64) && std::min(bits_of(to), bits_of(from)) > 8;
    if (keeps_nan && std::isnan(to_double(from, bits))) return converted_nan(to, from, bits);
    const u64 result =
        from_double(to, to_double(from, bits), instruction.rounding, instruction.saturates);
    return instruction.flushes ? flushed(to, result) : result;
  }
  const double value = to_double(from, bits);
  if (std::isnan(value)) return 0;
  return clamped(
      to, static_cast<Wide>(whole_by(instruction.rounding, std::clamp(value, -0x1p65, 0x1p65))));
}

}  // namespace

u64 evaluate(const Instruction& instruction, u64 a, u64 b, u64 c) {
  switch (instruction.op) {
    case Op::copy:
    case Op::undefined_if: return a;
    case Op::select: return a != 0 ? b : c;
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::compare: return outcome_of(instruction, a, b) & instruction.get<Outcomes>() ? 1 : 0;
    case Op::convert:
      return converted(instruction, a & mask_of(instruction.from)) & mask_of(instruction.type);
    default: break;
  }
  if (is_float(instruction.type)) return evaluate_float(instruction, a, b, c);
  return evaluate_integer(instruction, a, b) & mask_of(instruction.type);
}

}  // namespace lanewise::sim
