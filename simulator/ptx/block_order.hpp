#pragma once

#include <vector>

#include "common/data/element.hpp"

namespace lanewise::sim::ptx {

struct Placed {
  u32 block = 0;
  bool is_latch = false;  // It is not the block, but the one way back to it from inside its loop.
};

// The blocks that can be reached from block 0, in an order in which lanes meet again as soon as
// they can: each block comes after all that lead to it, and each loop is whole before its exits.
std::vector<Placed> order_blocks(const std::vector<std::vector<u32>>& successors);

// One block dominates another if every path from the start to that leads through it.
class Dominators {
 public:
  explicit Dominators(const std::vector<std::vector<u32>>& successors);

  // Both must be reachable.
  [[nodiscard]] bool dominates(u32 one, u32 other) const;

 private:
  std::vector<u32> ranks_;    // in reverse postorder
  std::vector<u32> nearest_;  // by rank, the rank of each one's nearest dominator
};

}  // namespace lanewise::sim::ptx
