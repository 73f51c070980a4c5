#pragma once

#include <memory>
#include <vector>

#include "common/data/element.hpp"

namespace lanewise::sim {

// Which of one block's accesses are known to be done: those before a time on its clock.
struct BlockTimes {
  static constexpr u32 kSubgroupKey = 1U << 31;

  u32 all = 0;
  std::vector<std::pair<u32, u32>>
      some;  // by a thread's slot or kSubgroupKey + a subgroup, in order

  [[nodiscard]] u32 time_of(u32 key) const;
  bool operator==(const BlockTimes&) const = default;
};

// A vector clock over a whole launch. It never changes, and shares its parts with those that it was
// made from, so that passing it along a chain of n blocks costs n log n and not n^2.
class VectorClock {
 public:
  VectorClock() = default;
  VectorClock(u64 block, BlockTimes times);

  explicit operator bool() const { return root_ != nullptr; }
  bool operator==(const VectorClock&) const = default;  // as the very same, not by contents

  // Whether an access at `time` is known to be done.
  [[nodiscard]] bool covers(u64 block, u32 subgroup, u32 slot, u32 time) const;

  VectorClock& operator|=(const VectorClock& other);

  struct Node;

 private:
  std::shared_ptr<const Node> root_;
};

}  // namespace lanewise::sim
