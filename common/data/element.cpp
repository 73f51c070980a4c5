#include "common/data/element.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <stdexcept>

namespace lanewise {
namespace {

static_assert(std::endian::native == std::endian::little);
static_assert(std::numeric_limits<long double>::digits >= 64);

u64 sign_bit(ElementType type) { return u64{1} << (8 * type.size - 1); }
u64 all_bits(ElementType type) { return sign_bit(type) - 1 + sign_bit(type); }

// Maps the values of a type onto consecutive integers, in order.
u64 rank(Element element) {
  const u64 sign = sign_bit(element.type);
  switch (element.type.kind) {
    case ElementType::Kind::record:
    case ElementType::Kind::unsigned_integer: return element.bits;
    case ElementType::Kind::signed_integer: return element.bits ^ sign;
    case ElementType::Kind::floating: break;
  }
  const u64 magnitude = element.bits & (sign - 1);
  return (element.bits & sign) != 0 ? sign - magnitude : sign + magnitude;
}

}  // namespace

const std::vector<ElementType>& ElementType::all() {
  static const auto types = [] {
    std::vector<ElementType> made;
    for (const Kind each : {Kind::unsigned_integer, Kind::signed_integer}) {
      for (const std::size_t bytes : {1, 2, 4, 8}) made.push_back({each, bytes});
    }
    for (const FloatFormat& each : kFloatFormats) made.push_back(of(each));
    return made;
  }();
  return types;
}

std::optional<ElementType> ElementType::named(std::string_view name) {
  const auto found = std::ranges::find(all(), name, &ElementType::name);
  return found == all().end() ? std::nullopt : std::optional(*found);
}

const FloatFormat& ElementType::format() const {
  for (const FloatFormat& each : kFloatFormats) {
    if (of(each) == *this) return each;
  }
  throw std::invalid_argument(fmt::format("there is no such float of {} bits", 8 * size));
}

std::string ElementType::name() const {
  if (kind == Kind::record) return fmt::format("{}-byte record", size);
  if (encoding != FloatEncoding::ieee) return std::string(format().name);
  return fmt::format("{}{}", static_cast<char>(kind), 8 * size);
}

Element Element::at(ElementType type, std::span<const std::byte> bytes, std::size_t index) {
  Element element{type};
  std::memcpy(&element.bits, &bytes[index * type.size], std::min(type.size, sizeof(u64)));
  return element;
}

std::optional<Element> Element::exactly(ElementType type, long double value) {
  Element element{type};
  if (type.is_float()) {
    element.bits = type.format().encode(value);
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
  const Element element{type, type.format().encode(value)};
  if (!std::isfinite(element.value())) return exactly(type, value);
  return element;
}

long double Element::value() const {
  if (type.is_float()) return type.format().decode(bits);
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
