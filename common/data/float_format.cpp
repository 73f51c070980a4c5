#include "common/data/float_format.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace lanewise {
namespace {

constexpr int kDoubleBias = 1023;
constexpr int kDoubleFractionBits = 52;

// As a double's bits, the last of which is set if any were lost, so that it can be rounded again.
std::uint64_t rounded_to_odd(long double magnitude) {
  const auto nearest = static_cast<double>(magnitude);
  const auto bits = std::bit_cast<std::uint64_t>(nearest);
  const auto lost = static_cast<double>(magnitude - nearest);
  return (bits - (lost < 0 ? 1 : 0)) | (lost != 0 ? 1 : 0);
}

}  // namespace

double FloatFormat::decode(std::uint64_t bits) const {
  if (size() == 4) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (size() == 8) return std::bit_cast<double>(bits);
  const std::uint64_t magnitude = bits & (sign_bit() - 1);
  // A denormal has the exponent of the smallest normal number, and no leading 1.
  const std::uint64_t steps = std::max<std::uint64_t>(magnitude >> fraction_bits, 1) - 1;
  const std::uint64_t scale = steps + least_exponent() - fraction_bits + kDoubleBias;
  double value = static_cast<double>(magnitude - (steps << fraction_bits)) *
                 std::bit_cast<double>(scale << kDoubleFractionBits);
  if (magnitude > largest()) value = has_infinities && magnitude == overflow() ? HUGE_VAL : NAN;
  return (bits & sign_bit()) != 0 ? -value : value;
}

std::uint64_t FloatFormat::encode(long double value) const {
  if (size() == 4) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  if (size() == 8) return std::bit_cast<std::uint64_t>(static_cast<double>(value));
  if (std::isnan(value)) return quiet_nan();
  const auto rough = static_cast<double>(value);
  const std::uint64_t sign = (std::bit_cast<std::uint64_t>(rough) >> 63) * sign_bit();
  if (std::isinf(rough)) return sign | overflow();
  const std::uint64_t bits = rounded_to_odd(std::fabs(value));
  const int own_exponent = static_cast<int>(bits >> kDoubleFractionBits) - kDoubleBias;
  const int exponent = std::max(own_exponent, least_exponent());
  const int dropped = std::min(kDoubleFractionBits - fraction_bits + exponent - own_exponent, 63);
  constexpr std::uint64_t kLeadingOne = std::uint64_t{1} << kDoubleFractionBits;
  const std::uint64_t whole = kLeadingOne | (bits & (kLeadingOne - 1));
  const std::uint64_t under_half = (std::uint64_t{1} << (dropped - 1)) - 1;
  const std::uint64_t significand = (whole + under_half + (whole >> dropped & 1)) >> dropped;
  // A significand that rounds up to 2 carries into the exponent.
  const auto steps = static_cast<std::uint64_t>(exponent - least_exponent());
  return sign | std::min((steps << fraction_bits) + significand, overflow());
}

}  // namespace lanewise
