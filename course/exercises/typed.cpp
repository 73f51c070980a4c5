#include "course/exercises/typed.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace lanewise {
namespace {

// As in CUDA, min and max pass over a NaN, and -0 is below +0.
template <class Float, class Bits>
std::optional<Bits> special_extreme(Combine how, Bits a, Bits b) {
  if (how != Combine::min && how != Combine::max) return std::nullopt;
  const auto x = std::bit_cast<Float>(a);
  const auto y = std::bit_cast<Float>(b);
  if (std::isnan(x) && std::isnan(y)) return ~Bits{0} >> 1;
  if (std::isnan(x) || std::isnan(y)) return std::isnan(x) ? b : a;
  if (x == y) return how == Combine::min ? a | b : a & b;
  return std::nullopt;
}

// `Bits` is the unsigned type of T's size, whose arithmetic wraps.
template <class T, class Bits>
u64 combine_as(Combine how, u64 first, u64 second) {
  using Arithmetic = std::conditional_t<std::is_floating_point_v<T>, T, Bits>;
  const auto a = static_cast<Bits>(first);
  const auto b = static_cast<Bits>(second);
  if constexpr (std::is_floating_point_v<T>) {
    if (const auto special = special_extreme<T>(how, a, b)) return *special;
  }
  switch (how) {
    case Combine::add:
      return std::bit_cast<Bits>(std::bit_cast<Arithmetic>(a) + std::bit_cast<Arithmetic>(b));
    case Combine::mul:
      return std::bit_cast<Bits>(std::bit_cast<Arithmetic>(a) * std::bit_cast<Arithmetic>(b));
    case Combine::min: return std::bit_cast<T>(a) < std::bit_cast<T>(b) ? a : b;
    case Combine::max: return std::bit_cast<T>(a) > std::bit_cast<T>(b) ? a : b;
    case Combine::bit_and: return a & b;
    case Combine::bit_or: return a | b;
    case Combine::bit_xor: break;
  }
  return a ^ b;
}

}  // namespace

ElementType type_named(const std::string& name) {
  return {static_cast<ElementType::Kind>(name[0]), std::stoul(name.substr(1)) / 8};
}

Defines type_defines(ElementType type) {
  return {{"T", type.name()},
          {"IS_WIDE", type.size == 8 ? "1" : "0"},
          {"IS_FLOAT", type.is_float() ? "1" : "0"}};
}

u64 combine(Combine how, ElementType type, u64 a, u64 b) {
  const bool wide = type.size == 8;
  if (type.is_float())
    return wide ? combine_as<double, u64>(how, a, b) : combine_as<float, u32>(how, a, b);
  if (type.kind == ElementType::Kind::signed_integer)
    return wide ? combine_as<i64, u64>(how, a, b) : combine_as<i32, u32>(how, a, b);
  return wide ? combine_as<u64, u64>(how, a, b) : combine_as<u32, u32>(how, a, b);
}

u64 butterfly(Combine how, ElementType type, std::span<const u64> lanes) {
  std::array<u64, 128> values{};
  std::ranges::copy(lanes, values.begin());
  for (std::size_t offset = lanes.size() / 2; offset > 0; offset /= 2) {
    for (std::size_t i = 0; i < offset; ++i)
      values[i] = combine(how, type, values[i], values[i + offset]);
  }
  return values[0];
}

void inclusive_scan(ElementType type, std::span<u64> lanes) {
  for (std::size_t offset = 1; offset < lanes.size(); offset *= 2) {
    for (std::size_t i = lanes.size(); i-- > offset;)
      lanes[i] = combine(Combine::add, type, lanes[i], lanes[i - offset]);
  }
}

}  // namespace lanewise
