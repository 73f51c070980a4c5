#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "simulator/memory/cached_map.hpp"

namespace lanewise::sim {

constexpr u64 kWordBits = 64;

// Calls `visit(word, bits)` for each word of a bitmap in which [begin, end) has bits.
void for_each_word(u64 begin, u64 end, const auto& visit) {
  while (begin < end) {
    const u64 count = std::min(end - begin, kWordBits - begin % kWordBits);
    visit(begin / kWordBits, ~u64{0} >> (kWordBits - count) << begin % kWordBits);
    begin += count;
  }
}

// A set of addresses, with a bit for each in the pages that hold any.
class ByteSet {
 public:
  using Interval = std::pair<u64, u64>;  // its first address, and one past its last

  [[nodiscard]] bool empty() const { return pages_.empty(); }
  void clear() { pages_.clear(); }

  void add(u64 begin, u64 end) {
    for_each_word(begin, end, [&](u64 word, u64 bits) {
      pages_[word / kPageWords][word % kPageWords] |= bits;
    });
  }
  ByteSet& operator|=(const ByteSet& other);
  ByteSet& operator-=(const ByteSet& other);

  // The lowest address that is in both.
  [[nodiscard]] std::optional<u64> first_shared_with(const ByteSet& other) const;
  [[nodiscard]] std::optional<u64> first_within(u64 begin, u64 end) const;

  // In order, and as few as can be.
  [[nodiscard]] std::vector<Interval> intervals() const;

 private:
  static constexpr u64 kPageWords = 32;
  using Page = std::array<u64, kPageWords>;

  CachedMap<Page, 16> pages_;
};

}  // namespace lanewise::sim
