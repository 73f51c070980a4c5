#pragma once

#include <array>
#include <bit>

#include "common/backend/variation.hpp"

namespace lanewise::sim {

// A set of a subgroup's lanes.
class Lanes {
 public:
  constexpr Lanes() = default;
  constexpr Lanes(u64 low, u64 high) : low_(low), high_(high) {}

  static constexpr Lanes only(u32 lane) {
    return lane < 64 ? Lanes(u64{1} << lane, 0) : Lanes(0, u64{1} << (lane - 64));
  }

  explicit constexpr operator bool() const { return (low_ | high_) != 0; }
  [[nodiscard]] constexpr bool has(u64 lane) const {
    return lane < kMostLanes && ((lane < 64 ? low_ : high_) >> (lane % 64) & 1) != 0;
  }
  [[nodiscard]] constexpr u32 count() const { return std::popcount(low_) + std::popcount(high_); }
  [[nodiscard]] constexpr u32 first() const {
    return low_ != 0 ? std::countr_zero(low_) : 64 + std::countr_zero(high_);
  }
  // One past the last.
  [[nodiscard]] constexpr u32 end() const {
    return high_ != 0 ? 128 - std::countl_zero(high_) : 64 - std::countl_zero(low_);
  }
  [[nodiscard]] constexpr u32 word(std::size_t index) const {
    return static_cast<u32>((index < 2 ? low_ : high_) >> (index % 2 * 32));
  }

  constexpr Lanes operator&(Lanes other) const { return {low_ & other.low_, high_ & other.high_}; }
  constexpr Lanes operator|(Lanes other) const { return {low_ | other.low_, high_ | other.high_}; }
  constexpr Lanes operator-(Lanes other) const {
    return {low_ & ~other.low_, high_ & ~other.high_};
  }
  constexpr Lanes& operator|=(Lanes other) { return *this = *this | other; }
  constexpr Lanes& operator-=(Lanes other) { return *this = *this - other; }
  bool operator==(const Lanes&) const = default;

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (u32 base = 0; base < kMostLanes; base += 64) {
      for (u64 rest = base == 0 ? low_ : high_; rest != 0; rest &= rest - 1) {
        visit(base + static_cast<u32>(std::countr_zero(rest)));
      }
    }
  }

  template <class Test>
  [[nodiscard]] Lanes where(const Test& holds) const {
    std::array<u64, 2> found{};
    for_each([&](u32 lane) { found[lane / 64] |= u64{holds(lane)} << (lane % 64); });
    return {found[0], found[1]};
  }

 private:
  u64 low_ = 0;
  u64 high_ = 0;
};

template <class T>
using PerLane = std::array<T, kMostLanes>;

}  // namespace lanewise::sim
