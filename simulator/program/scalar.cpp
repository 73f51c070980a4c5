#include "simulator/program/scalar.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace lanewise::sim {
namespace {

// Whether to add one to `kept`, when `rest` is the fraction of a unit that is dropped.
bool rounds_away(Rounding rounding, bool negative, u64 kept, u64 rest) {
  constexpr u64 kHalf = u64{1} << 63;
  switch (rounding) {
    case Rounding::nearest_even: return rest > kHalf || (rest == kHalf && kept % 2 == 1);
    case Rounding::nearest_away: return rest >= kHalf;
    case Rounding::down: return rest != 0 && negative;
    case Rounding::up: return rest != 0 && !negative;
    case Rounding::toward_zero: break;
  }
  return false;
}

}  // namespace

ElementType element_type_of(Scalar type) {
  if (is_float(type)) return ElementType::of(format_of(type));
  using enum ElementType::Kind;
  return {is_signed(type) ? signed_integer : unsigned_integer, bits_of(type) / 8};
}

Scalar scalar_of(ElementType type) {
  if (!type.is_float()) {
    return integer_type(8 * static_cast<u32>(type.size),
                        type.kind == ElementType::Kind::signed_integer);
  }
  return static_cast<Scalar>(static_cast<int>(Scalar::f16) +
                             (&type.format() - kFloatFormats.data()));
}

double to_double(Scalar type, u64 bits) {
  if (type == Scalar::f32) return std::bit_cast<float>(static_cast<u32>(bits));
  if (type == Scalar::f64) return std::bit_cast<double>(bits);
  if (is_float(type)) return format_of(type).decode(bits);
  return is_signed(type) ? static_cast<double>(signed_value(type, bits))
                         : static_cast<double>(bits);
}

u64 round_to(Scalar type, bool negative, u64 significand, int exponent, Rounding rounding,
             bool saturate) {
  const FloatFormat& format = format_of(type);
  const u64 sign = negative ? format.sign_bit() : 0;
  if (significand == 0) return sign;
  const int spare = std::countl_zero(significand);
  significand <<= spare;
  const int leading = exponent + 63 - spare;
  const int scale = std::max(leading, format.least_exponent());
  const int dropped = 63 - format.fraction_bits + scale - leading;

  u64 kept = dropped < 64 ? significand >> dropped : 0;
  const u64 rest = dropped <= 64 ? significand << (64 - dropped) : 1;
  if (rounds_away(rounding, negative, kept, rest)) ++kept;

  // A significand that rounds up to 2 carries into the exponent.
  const auto steps =
      static_cast<u64>(std::min(scale - format.least_exponent(), 1 << format.exponent_bits));
  const u64 magnitude = (steps << format.fraction_bits) + kept;
  if (magnitude < format.overflow()) return sign | magnitude;
  const bool overflows = !saturate && rounds_away(rounding, negative, 0, ~u64{0});
  return sign | (overflows ? format.overflow() : format.largest());
}

u64 from_double(Scalar type, double value, Rounding rounding, bool saturate) {
  const auto bits = std::bit_cast<u64>(value);
  if (type == Scalar::f64) return bits;
  const FloatFormat& format = format_of(type);
  if (std::isnan(value)) return format.sign_bit() - 1;
  const bool negative = std::signbit(value);
  if (std::isinf(value)) {
    return (negative ? format.sign_bit() : 0) | (saturate ? format.largest() : format.overflow());
  }
  const int field = static_cast<int>(bits >> 52 & 0x7ff);
  const u64 significand = (bits & low_mask(52)) | (field != 0 ? u64{1} << 52 : 0);
  return round_to(type, negative, significand, std::max(field, 1) - 1075, rounding, saturate);
}

double whole_by(Rounding rounding, double value) {
  switch (rounding) {
    case Rounding::nearest_even: return std::nearbyint(value);
    case Rounding::nearest_away: return std::round(value);
    case Rounding::down: return std::floor(value);
    case Rounding::up: return std::ceil(value);
    case Rounding::toward_zero: break;
  }
  return std::trunc(value);
}

u64 flushed(Scalar type, u64 bits) {
  const FloatFormat& format = format_of(type);
  return (bits & ~format.sign_bit()) >> format.fraction_bits == 0 ? bits & format.sign_bit() : bits;
}

}  // namespace lanewise::sim
