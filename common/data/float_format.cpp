#include "common/data/float_format.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace lanewise {

double FloatFormat::decode(std::uint64_t bits) const {
  if (size() == 4) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (size() == 8) return std::bit_cast<double>(bits);
  const std::uint64_t magnitude = bits & (sign_bit() - 1);
  // A denormal has the exponent of the smallest normal number, and no leading 1.
  const std::uint64_t steps = std::max<std::uint64_t>(magnitude >> fraction_bits, 1) - 1;
  double value = std::ldexp(static_cast<double>(magnitude - (steps << fraction_bits)),
                            static_cast<int>(steps) + least_exponent() - fraction_bits);
  if (magnitude > largest()) value = has_infinities && magnitude == overflow() ? HUGE_VAL : NAN;
  return (bits & sign_bit()) != 0 ? -value : value;
}

std::uint64_t FloatFormat::encode(long double value) const {
  if (size() == 4) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  if (size() == 8) return std::bit_cast<std::uint64_t>(static_cast<double>(value));
  if (std::isnan(value)) return quiet_nan();
  const std::uint64_t sign = std::signbit(value) ? sign_bit() : 0;
  if (std::isinf(value)) return sign | overflow();
  const int exponent =
      std::max(value == 0 ? least_exponent() : std::ilogb(value), least_exponent());
  const auto significand = static_cast<std::uint64_t>(
      std::llrint(std::ldexp(std::fabs(value), fraction_bits - exponent)));
  // A significand that rounds up to 2 carries into the exponent.
  const auto steps = static_cast<std::uint64_t>(exponent - least_exponent());
  return sign | std::min((steps << fraction_bits) + significand, overflow());
}

}  // namespace lanewise
