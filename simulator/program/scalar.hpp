#pragma once

// The numbers that a lane holds. Each is kept as its bits, with zeros above them.

#include <array>

#include "common/data/element.hpp"

namespace lanewise::sim {

enum class Scalar : u8 { u8, u16, u32, u64, i8, i16, i32, i64, f16, f32, f64, bf16, e4m3, e5m2 };

enum class Rounding : u8 { nearest_even, toward_zero, down, up, nearest_away };

constexpr bool is_float(Scalar type) { return type >= Scalar::f16; }
constexpr bool is_signed(Scalar type) { return type >= Scalar::i8; }

constexpr const FloatFormat& format_of(Scalar type) {
  return kFloatFormats.at(static_cast<std::size_t>(type) - static_cast<std::size_t>(Scalar::f16));
}
static_assert(format_of(Scalar::f64).name == "f64" && format_of(Scalar::e5m2).name == "f8e5m2");

constexpr u32 bits_of(Scalar type) {
  return is_float(type) ? 8 * static_cast<u32>(format_of(type).size())
                        : 8U << (static_cast<u32>(type) % 4);
}

constexpr u64 mask_of(Scalar type) { return low_mask(bits_of(type)); }
constexpr u64 sign_bit_of(Scalar type) { return u64{1} << (bits_of(type) - 1); }

constexpr Scalar integer_type(u32 bits, bool has_sign = false) {
  return static_cast<Scalar>((has_sign ? 4 : 0) + (bits <= 8    ? 0
                                                   : bits == 16 ? 1
                                                   : bits == 32 ? 2
                                                                : 3));
}

constexpr i64 signed_value(Scalar type, u64 bits) {
  return static_cast<i64>(bits << (64 - bits_of(type))) >> (64 - bits_of(type));
}

ElementType element_type_of(Scalar type);
Scalar scalar_of(ElementType type);

double to_double(Scalar type, u64 bits);

// (-1)^negative x significand x 2^exponent, rounded once. With `saturate`, it does not overflow.
u64 round_to(Scalar type, bool negative, u64 significand, int exponent, Rounding rounding,
             bool saturate = false);

// A NaN becomes NVIDIA's: every bit but the sign, except in f64, which keeps its own.
u64 from_double(Scalar type, double value, Rounding rounding = {}, bool saturate = false);

double whole_by(Rounding rounding, double value);

// A denormal becomes a zero of its sign.
u64 flushed(Scalar type, u64 bits);

}  // namespace lanewise::sim
