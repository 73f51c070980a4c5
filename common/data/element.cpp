#include "common/data/element.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace lanewise {
namespace {

static_assert(std::endian::native == std::endian::little);
static_assert(std::numeric_limits<long double>::digits >= 64);

constexpr u64 kHalfSign = 0x8000;
constexpr u64 kHalfInfinity = 0x7c00;
constexpr u64 kHalfNan = 0x7e00;

u64 sign_bit(ElementType type) { return u64{1} << (8 * type.size - 1); }
u64 all_bits(ElementType type) { return sign_bit(type) - 1 + sign_bit(type); }

double half_value(u64 bits) {
  const int exponent = static_cast<int>((bits >> 10) & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  double magnitude = std::ldexp(fraction + (exponent == 0 ? 0 : 1024), std::max(exponent, 1) - 25);
  if (exponent == 31) magnitude = fraction == 0 ? HUGE_VAL : std::nan("");
  return (bits & kHalfSign) != 0 ? -magnitude : magnitude;
}

// Rounds to nearest. A significand that rounds up to 2 carries into the exponent.
u64 half_bits(long double value) {
  if (std::isnan(value)) return kHalfNan;
  const u64 sign = std::signbit(value) ? kHalfSign : 0;
  const long double magnitude = std::fabs(value);
  if (magnitude >= 65536) return sign | kHalfInfinity;
  const int exponent = magnitude == 0 ? -14 : std::max(std::ilogb(magnitude), -14);
  const auto significand = static_cast<u64>(std::llrint(std::ldexp(magnitude, 10 - exponent)));
  return sign | ((static_cast<u64>(exponent + 14) << 10) + significand);
}

u64 float_bits(ElementType type, long double value) {
  if (type.size == 2) return half_bits(value);
  if (type.size == 4) return std::bit_cast<u32>(static_cast<float>(value));
  return std::bit_cast<u64>(static_cast<double>(value));
}

// Maps the values of a type onto consecutive integers, in order.
u64 rank(Element element) {
  const u64 sign = sign_bit(element.type);
  switch (element.type.kind) {
    case ElementType::Kind::unsigned_integer: return element.bits;
    case ElementType::Kind::signed_integer: return element.bits ^ sign;
    case ElementType::Kind::floating: break;
  }
  const u64 magnitude = element.bits & (sign - 1);
  return (element.bits & sign) != 0 ? sign - magnitude : sign + magnitude;
}

}  // namespace

std::string ElementType::name() const {
  return fmt::format("{}{}", static_cast<char>(kind), 8 * size);
}

Element Element::at(ElementType type, std::span<const std::byte> bytes, std::size_t index) {
  Element element{type};
  std::memcpy(&element.bits, &bytes[index * type.size], type.size);
  return element;
}

std::optional<Element> Element::exactly(ElementType type, long double value) {
  Element element{type};
  if (type.is_float()) {
    element.bits = float_bits(type, value);
    if (std::isnan(value)) return element;
  } else if (value >= -0x1p63L && value < 0x1p64L) {
    const u64 bits =
        value < 0 ? static_cast<u64>(static_cast<i64>(value)) : static_cast<u64>(value);
    element.bits = bits & all_bits(type);
  }
  if (element.value() != value) return std::nullopt;
  return element;
}

std::optional<Element> Element::nearest(ElementType type, long double value) {
  if (!type.is_float()) return exactly(type, value);
  const Element element{type, float_bits(type, value)};
  if (std::isinf(element.value()) && !std::isinf(value)) return std::nullopt;
  return element;
}

long double Element::value() const {
  if (type.is_float()) {
    if (type.size == 2) return half_value(bits);
    if (type.size == 4) return std::bit_cast<float>(static_cast<u32>(bits));
    return std::bit_cast<double>(bits);
  }
  if (type.kind == ElementType::Kind::signed_integer && (bits & sign_bit(type)) != 0) {
    return static_cast<i64>(bits | ~all_bits(type));
  }
  return bits;
}

std::string Element::to_string() const {
  if (!type.is_float()) {
    return value() < 0 ? std::to_string(static_cast<i64>(value())) : std::to_string(bits);
  }
  const std::string digits = type.size == 8 ? fmt::format("{}", static_cast<double>(value()))
                                            : fmt::format("{}", static_cast<float>(value()));
  return fmt::format("{} (0x{:0{}x})", digits, bits, 2 * type.size);
}

u64 ulp_distance(Element a, Element b) {
  return std::max(rank(a), rank(b)) - std::min(rank(a), rank(b));
}

}  // namespace lanewise
