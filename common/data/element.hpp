#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "common/data/float_format.hpp"

namespace lanewise {

using u8 = std::uint8_t;
using u32 = std::uint32_t;
using i32 = std::int32_t;
using u64 = std::uint64_t;
using i64 = std::int64_t;

constexpr u64 low_mask(u64 bits) { return bits >= 64 ? ~u64{0} : (u64{1} << bits) - 1; }

struct Record;

// The type of a buffer's elements or of a scalar argument.
struct ElementType {
  // The letters are NumPy's. A record is several numbers, and no Element can hold one.
  enum class Kind : char {
    unsigned_integer = 'u',
    signed_integer = 'i',
    floating = 'f',
    record = 'V',
  };

  Kind kind = Kind::unsigned_integer;
  std::size_t size = 4;
  FloatEncoding encoding = FloatEncoding::ieee;
  const Record* record = nullptr;  // its fields, if it has any (record.hpp)

  // Every type of number, and the one that is called `name`.
  static const std::vector<ElementType>& all();
  static std::optional<ElementType> named(std::string_view name);

  static constexpr ElementType of(const FloatFormat& format) {
    return {Kind::floating, format.size(), format.encoding};
  }

  template <class T>
  static constexpr ElementType of() {
    static_assert(std::is_arithmetic_v<T>);
    if (std::is_floating_point_v<T>) return {Kind::floating, sizeof(T)};
    return {std::is_signed_v<T> ? Kind::signed_integer : Kind::unsigned_integer, sizeof(T)};
  }

  [[nodiscard]] constexpr bool is_float() const { return kind == Kind::floating; }
  [[nodiscard]] const FloatFormat& format() const;  // of a float
  [[nodiscard]] std::string name() const;           // "u8", "f32", "bf16"
  bool operator==(const ElementType&) const = default;
};

// One element of any type. Its bytes are the low bytes of `bits`.
struct Element {
  ElementType type;
  u64 bits = 0;

  static Element at(ElementType type, std::span<const std::byte> bytes, std::size_t index);

  // `value` as `type`, unless that would change it.
  static std::optional<Element> exactly(ElementType type, long double value);

  // Likewise, except that a float is rounded, unless it would overflow.
  static std::optional<Element> nearest(ElementType type, long double value);

  // Exact for every type: a long double has at least 64 significant bits.
  [[nodiscard]] long double value() const;

  // "7", or "0.1 (0x3dcccccd)" for a float, whose digits alone hide a NaN's payload.
  [[nodiscard]] std::string to_string() const;
};

// How many representable values apart two numbers of one type are. -0 and +0 are 0 apart.
u64 ulp_distance(Element a, Element b);

using Bytes = std::vector<std::byte>;

// Shared, so that equal contents are held once.
using Data = std::shared_ptr<const Bytes>;

template <class T>
std::span<const T> view_as(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

template <class T>
std::span<T> writable_as(Bytes& bytes) {
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

template <class T>
constexpr T ceil_div(T value, std::type_identity_t<T> divisor) {
  return value / divisor + (value % divisor == 0 ? 0 : 1);
}

template <class T>
constexpr T round_up(T value, std::type_identity_t<T> unit) {
  return ceil_div(value, unit) * unit;
}

}  // namespace lanewise
