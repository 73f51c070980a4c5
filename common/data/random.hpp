#pragma once

#include <cstddef>
#include <string_view>

#include "common/data/element.hpp"

namespace lanewise {

// The random bits for one element of a buffer.
struct Draw {
  std::size_t index = 0;
  u64 bits = 0;

  [[nodiscard]] constexpr u32 word() const { return static_cast<u32>(bits >> 32); }

  // From `low` to `high`, both included, which are less than 2^32 apart.
  [[nodiscard]] constexpr i64 integer(i64 low, i64 high) const {
    return low + static_cast<i64>((word() * static_cast<u64>(high - low + 1)) >> 32);
  }

  // From `low` up to `high`.
  [[nodiscard]] constexpr float real(float low, float high) const {
    return low + (high - low) * (static_cast<float>(word() >> 8) * 0x1p-24F);
  }
};

// SplitMix64, addressed by index: the same on every machine, and in any order of drawing.
class RandomStream {
 public:
  constexpr RandomStream(u64 seed, std::string_view name) : key_(mix(seed)) {
    for (const char letter : name) key_ = mix(key_ + static_cast<u8>(letter));
  }

  constexpr Draw operator[](std::size_t index) const {
    return {index, mix(key_ + index * 0x9e3779b97f4a7c15)};
  }

 private:
  static constexpr u64 mix(u64 bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  u64 key_;
};

// Generators for PlanBuilder::input.
constexpr auto random_words() {
  return [](Draw draw) { return draw.word(); };
}

constexpr auto random_integers(i64 low, i64 high) {
  return [=](Draw draw) { return draw.integer(low, high); };
}

constexpr auto random_reals(float low, float high) {
  return [=](Draw draw) { return draw.real(low, high); };
}

}  // namespace lanewise
