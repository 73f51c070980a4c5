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

}  // namespace lanewise::sim::ptx
