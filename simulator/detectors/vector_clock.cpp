#include "simulator/detectors/vector_clock.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace lanewise::sim {

// A binary trie on the block's number, with a node only where keys part.
struct VectorClock::Node {
  u64 key = 0;  // of a leaf, or of any leaf below
  u64 bit = 0;  // that tells its children apart; 0 for a leaf
  std::array<std::shared_ptr<const Node>, 2> children;
  BlockTimes times;

  [[nodiscard]] std::size_t side_of(u64 other) const { return (other & bit) != 0 ? 1 : 0; }
};

namespace {

using Node = VectorClock::Node;
using Tree = std::shared_ptr<const Node>;

BlockTimes latest_of(const BlockTimes& a, const BlockTimes& b) {
  BlockTimes both{std::max(a.all, b.all)};
  std::vector<std::pair<u32, u32>> merged;
  std::ranges::merge(a.some, b.some, std::back_inserter(merged));
  for (const auto& [key, time] : merged) {
    if (time <= both.all) continue;
    if (!both.some.empty() && both.some.back().first == key) both.some.pop_back();
    both.some.emplace_back(key, time);
  }
  return both;
}

// One of the two itself, wherever that holds all of the other.
Tree united(const Tree& a, const Tree& b) {
  if (a == b || !b) return a;
  if (!a) return b;
  if (a->bit < b->bit) return united(b, a);
  Node made{a->key, a->bit, a->children};
  if (const u64 parting = std::bit_floor(a->key ^ b->key); parting > a->bit) {
    made.bit = parting;
    made.children.at(made.side_of(a->key)) = a;
    made.children.at(made.side_of(b->key)) = b;
  } else if (a->bit == 0) {
    made.times = latest_of(a->times, b->times);
  } else if (a->bit == b->bit) {
    made.children = {united(a->children[0], b->children[0]),
                     united(a->children[1], b->children[1])};
  } else {
    Tree& child = made.children.at(a->side_of(b->key));
    child = united(child, b);
  }
  for (const Tree* old : {&a, &b}) {
    if (made.bit == (*old)->bit && made.children == (*old)->children && made.times == (*old)->times)
      return *old;
  }
  return std::make_shared<const Node>(std::move(made));
}

}  // namespace

u32 BlockTimes::time_of(u32 key) const {
  const auto found = std::ranges::lower_bound(some, std::pair(key, 0U));
  return found != some.end() && found->first == key ? std::max(all, found->second) : all;
}

VectorClock::VectorClock(u64 block, BlockTimes times)
    : root_(std::make_shared<const Node>(Node{.key = block, .times = std::move(times)})) {}

bool VectorClock::covers(u64 block, u32 subgroup, u32 slot, u32 time) const {
  const Node* node = root_.get();
  while (node != nullptr && node->bit != 0) node = node->children.at(node->side_of(block)).get();
  return node != nullptr && node->key == block &&
         (time < node->times.time_of(slot) ||
          time < node->times.time_of(BlockTimes::kSubgroupKey + subgroup));
}

VectorClock& VectorClock::operator|=(const VectorClock& other) {
  if (other.root_ && other.root_ != root_) root_ = united(root_, other.root_);
  return *this;
}

}  // namespace lanewise::sim
