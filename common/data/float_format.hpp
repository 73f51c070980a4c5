#pragma once

// The floating-point formats: a sign bit, then the exponent, then the fraction.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace lanewise {

// Tells apart the formats of one size.
enum class FloatEncoding : char { ieee, bfloat, e4m3, e5m2 };

struct FloatFormat {
  std::string_view name;
  FloatEncoding encoding;
  int exponent_bits;
  int fraction_bits;
  bool has_infinities;  // If not, the top exponent holds numbers, and NaN has every bit set.

  [[nodiscard]] constexpr std::size_t size() const {
    return (1 + exponent_bits + fraction_bits) / 8;
  }

  // Of the smallest normal number.
  [[nodiscard]] constexpr int least_exponent() const { return 2 - (1 << (exponent_bits - 1)); }

  // Bit patterns, without the sign. `overflow` is infinity, or NaN in a format that has none.
  [[nodiscard]] constexpr std::uint64_t sign_bit() const {
    return std::uint64_t{1} << (exponent_bits + fraction_bits);
  }
  [[nodiscard]] constexpr std::uint64_t overflow() const {
    return sign_bit() - (std::uint64_t{1} << (has_infinities ? fraction_bits : 0));
  }
  [[nodiscard]] constexpr std::uint64_t largest() const { return overflow() - 1; }
  [[nodiscard]] constexpr std::uint64_t quiet_nan() const {
    return overflow() | std::uint64_t{1} << (fraction_bits - 1);
  }

  [[nodiscard]] double decode(std::uint64_t bits) const;

  // Rounds to nearest, ties to even. Too large a value becomes `overflow`, with its sign.
  [[nodiscard]] std::uint64_t encode(long double value) const;
};

inline constexpr std::array kFloatFormats{
    FloatFormat{"f16", FloatEncoding::ieee, 5, 10, true},
    FloatFormat{"f32", FloatEncoding::ieee, 8, 23, true},
    FloatFormat{"f64", FloatEncoding::ieee, 11, 52, true},
    FloatFormat{"bf16", FloatEncoding::bfloat, 8, 7, true},
    FloatFormat{"f8e4m3", FloatEncoding::e4m3, 4, 3, false},
    FloatFormat{"f8e5m2", FloatEncoding::e5m2, 5, 2, true},
};

}  // namespace lanewise
