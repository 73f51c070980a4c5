#include "common/data/texel.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace lanewise {
namespace {

using Numbers = TexelFormat::Numbers;

constexpr u32 kAlpha = 3;
constexpr int kSharedExponentShift = 27;
constexpr int kSharedExponentBias = 15 + 9;  // with the bits of a mantissa

constexpr u32 ones(u32 bits) { return static_cast<u32>(low_mask(bits)); }
i32 sign_extended(u32 field, u32 bits) {
  return static_cast<i32>(field << (32 - bits)) >> (32 - bits);
}

// Alpha is never sRGB.
Numbers numbers_of(const TexelFormat& format, u32 channel) {
  return format.numbers == Numbers::srgb && channel == kAlpha ? Numbers::unorm : format.numbers;
}

// All of them have five bits of exponent, and those of under 16 bits no sign.
FloatFormat small_float(u32 bits) {
  return {"", FloatEncoding::ieee, 5, static_cast<int>(bits == 16 ? 10 : bits - 5), true};
}

double from_srgb(double value) {
  return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
}

double to_srgb(double value) {
  return value <= 0.0031308 ? value * 12.92 : 1.055 * std::pow(value, 1 / 2.4) - 0.055;
}

// GPUs look it up in a table that is good to half a step of the encoded value.
float decoded_srgb(u32 field, Leeway leeway) {
  static const auto kNearest = [] {
    std::array<float, 256> table{};
    for (u32 i = 0; i < table.size(); ++i) table.at(i) = static_cast<float>(from_srgb(i / 255.0));
    return table;
  }();
  if (leeway.side == 0 || field == 0 || field == 255) return kNearest.at(field);
  return static_cast<float>(from_srgb((field + 0.39 * leeway.side) / 255));
}

// Direct3D, which GPUs are built for, allows 0.6 of a step. Vulkan allows either neighbour.
double whole_steps(double steps, Leeway leeway) {
  return std::nearbyint(steps + leeway.side * (leeway.is_utmost ? 0.49 : 0.1));
}

// Toward zero, as Direct3D has it, or else to nearest. Vulkan allows both.
u32 narrowed(float value, u32 bits, Leeway leeway) {
  const FloatFormat format = small_float(bits);
  if (bits != 16 && std::signbit(value) && !std::isnan(value)) return 0;
  u64 field = format.encode(value);
  if (leeway.side <= 0 && std::fabs(format.decode(field)) > std::fabs(value)) --field;
  return static_cast<u32>(field);
}

u32 decoded_channel(Numbers numbers, u32 field, u32 bits, Leeway leeway) {
  float value = 0;
  switch (numbers) {
    case Numbers::uint: return field;
    case Numbers::sint: return static_cast<u32>(sign_extended(field, bits));
    case Numbers::unorm:
      // NVIDIA's GPUs first widen 5 or 6 bits to 8, by repeating them.
      if (leeway.side != 0 && (bits == 5 || bits == 6))
        return decoded_channel(numbers, field << (8 - bits) | field >> (2 * bits - 8), 8, leeway);
      value = static_cast<float>(field) / static_cast<float>(ones(bits));
      break;
    case Numbers::snorm:
      value = std::max(
          static_cast<float>(sign_extended(field, bits)) / static_cast<float>(ones(bits - 1)),
          -1.0F);
      break;
    case Numbers::srgb: value = decoded_srgb(field, leeway); break;
    case Numbers::shared_exponent: value = static_cast<float>(field); break;
    case Numbers::sfloat:
    case Numbers::ufloat:
      if (bits == 32) return field;
      value = static_cast<float>(small_float(bits).decode(field));
  }
  return std::bit_cast<u32>(value);
}

u32 encoded_channel(Numbers numbers, u32 given, u32 bits, Leeway leeway) {
  if (bits == 32) return given;
  const auto value = std::bit_cast<float>(given);
  const double number = std::isnan(value) ? 0 : value;
  const auto most = static_cast<i32>(ones(bits - 1));
  switch (numbers) {
    // Vulkan leaves an integer that does not fit undefined. GPUs clamp it.
    case Numbers::uint: return std::min(given, ones(bits));
    case Numbers::sint:
      return static_cast<u32>(std::clamp(static_cast<i32>(given), -most - 1, most));
    case Numbers::unorm:
      return static_cast<u32>(whole_steps(std::clamp(number, 0.0, 1.0) * ones(bits), leeway));
    case Numbers::snorm:
      return static_cast<u32>(
          static_cast<i32>(whole_steps(std::clamp(number, -1.0, 1.0) * most, leeway)));
    case Numbers::srgb:
      return static_cast<u32>(whole_steps(to_srgb(std::clamp(number, 0.0, 1.0)) * 255, leeway));
    default: return narrowed(value, bits, leeway);
  }
}

// Vulkan's "RGB to Shared Exponent Conversion".
u32 with_shared_exponent(const Texel& texel) {
  constexpr double kLargest = 511 << 7;
  std::array<double, 3> values{};
  for (u32 c = 0; c < values.size(); ++c)
    values.at(c) = std::fmin(std::fmax(std::bit_cast<float>(texel.at(c)), 0.0), kLargest);
  const double most = std::ranges::max(values);
  int exponent = most > 0x1p-16 ? std::ilogb(most) + 16 : 0;
  const auto mantissa = [&](double value) {
    return static_cast<u32>(std::floor(std::ldexp(value, kSharedExponentBias - exponent) + 0.5));
  };
  if (mantissa(most) == 512) ++exponent;
  return mantissa(values[0]) | mantissa(values[1]) << 9 | mantissa(values[2]) << 18 |
         static_cast<u32>(exponent) << kSharedExponentShift;
}

}  // namespace

Texel with_missing_channels(const TexelFormat& format, Texel texel) {
  for (u32 c = 0; c < texel.size(); ++c) {
    if (format.channels[c].bits != 0) continue;
    texel[c] = c != kAlpha ? 0 : format.is_integer() ? 1 : std::bit_cast<u32>(1.0F);
  }
  return texel;
}

Texel decode_texel(const TexelFormat& format, const std::byte* bytes, Leeway leeway) {
  Texel words{};
  std::memcpy(words.data(), bytes, format.bytes);
  Texel texel{};
  for (u32 c = 0; c < texel.size() && format.channels[c].bits != 0; ++c) {
    const auto [shift, bits] = format.channels[c];
    texel[c] = decoded_channel(numbers_of(format, c), words[shift / 32] >> shift % 32 & ones(bits),
                               bits, leeway);
    if (format.numbers != Numbers::shared_exponent) continue;
    const int exponent = static_cast<int>(words[0] >> kSharedExponentShift) - kSharedExponentBias;
    texel[c] = std::bit_cast<u32>(std::ldexp(std::bit_cast<float>(texel[c]), exponent));
  }
  return with_missing_channels(format, texel);
}

void encode_texel(const TexelFormat& format, const Texel& texel, std::byte* bytes, Leeway leeway) {
  Texel words{};
  if (format.numbers == Numbers::shared_exponent) {
    words[0] = with_shared_exponent(texel);
  } else {
    for (u32 c = 0; c < texel.size() && format.channels[c].bits != 0; ++c) {
      const auto [shift, bits] = format.channels[c];
      words[shift / 32] |=
          (encoded_channel(numbers_of(format, c), texel[c], bits, leeway) & ones(bits))
          << shift % 32;
    }
  }
  std::memcpy(bytes, words.data(), format.bytes);
}

float as_filtered(const TexelFormat& format, u32 channel, double value, Leeway leeway) {
  const u32 bits = format.channels[channel].bits;
  const auto nearest = static_cast<float>(value);
  if (leeway.side == 0 || bits == 0 || !std::isfinite(nearest)) return nearest;
  const auto beside = [&](double step) {
    constexpr double kNoError = 1.0 / 64;
    const double steps = value / step;
    if (std::fabs(steps - std::nearbyint(steps)) < kNoError) return nearest;
    return static_cast<float>(step * (leeway.side < 0 ? std::floor(steps) : std::ceil(steps)));
  };
  switch (format.numbers) {
    case Numbers::srgb:
    case Numbers::unorm: return beside(1.0 / ones(bits));
    case Numbers::snorm: return beside(1.0 / ones(bits - 1));
    default: break;
  }
  const int fraction_bits = bits == 32 ? 23 : small_float(bits).fraction_bits;
  return value == 0 ? nearest : beside(std::ldexp(1, std::ilogb(value) - fraction_bits));
}

}  // namespace lanewise
