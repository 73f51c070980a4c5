#include "simulator/ptx/block_order.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace lanewise::sim::ptx {
namespace {

constexpr u32 kUnreached = ~u32{0};

std::vector<u32> reverse_postorder(const std::vector<std::vector<u32>>& successors) {
  std::vector<u32> finished;
  std::vector<bool> seen(successors.size());
  for (std::vector<std::pair<u32, bool>> stack{{0, false}}; !stack.empty();) {
    const auto [block, is_done] = stack.back();
    stack.pop_back();
    if (is_done) finished.push_back(block);
    if (is_done || seen[block]) continue;
    seen[block] = true;
    stack.emplace_back(block, true);
    for (const u32 next : successors[block]) stack.emplace_back(next, false);
  }
  return {finished.rbegin(), finished.rend()};
}

struct RankedBlocks {
  std::vector<u32> blocks;  // in reverse postorder
  std::vector<u32> ranks;
  std::vector<std::vector<u32>> sources;  // by rank
};

RankedBlocks ranked(const std::vector<std::vector<u32>>& successors) {
  const std::vector<u32> blocks = reverse_postorder(successors);
  std::vector<u32> ranks(successors.size(), kUnreached);
  for (u32 rank = 0; rank < blocks.size(); ++rank) ranks[blocks[rank]] = rank;
  std::vector<std::vector<u32>> sources(blocks.size());
  for (const u32 block : blocks) {
    for (const u32 next : successors[block]) sources[ranks[next]].push_back(ranks[block]);
  }
  return {blocks, ranks, sources};
}

}  // namespace

// By Cooper, Harvey and Kennedy's iteration.
Dominators::Dominators(const std::vector<std::vector<u32>>& successors) {
  const RankedBlocks graph = ranked(successors);
  ranks_ = graph.ranks;
  nearest_.assign(graph.blocks.size(), kUnreached);
  nearest_[0] = 0;
  const auto common = [&](u32 one, u32 other) {
    while (other != kUnreached && one != other) {
      u32& later = one > other ? one : other;
      later = nearest_[later];
    }
    return one;
  };
  for (bool changed = true; std::exchange(changed, false);) {
    for (u32 rank = 1; rank < nearest_.size(); ++rank) {
      u32 found = kUnreached;
      for (const u32 source : graph.sources[rank]) {
        if (nearest_[source] != kUnreached) found = common(source, found);
      }
      if (std::exchange(nearest_[rank], found) != found) changed = true;
    }
  }
}

bool Dominators::dominates(u32 one, u32 other) const {
  u32 rank = ranks_[other];
  while (one != 0 && rank > ranks_[one]) rank = nearest_[rank];
  return one == 0 || rank == ranks_[one];
}

// A block's key has the rank of each loop's header around it, from the outermost, and then its own.
std::vector<Placed> order_blocks(const std::vector<std::vector<u32>>& successors) {
  const RankedBlocks graph = ranked(successors);
  const std::vector<u32>& blocks = graph.blocks;
  const std::vector<std::vector<u32>>& sources = graph.sources;
  std::map<std::vector<u32>, Placed> ordered;
  std::vector<std::vector<u32>> keys(blocks.size());
  for (u32 rank = 0; rank < blocks.size(); ++rank) {
    std::vector<u32>& key = keys[rank];
    key.push_back(rank);
    ordered[key] = {blocks[rank]};
    if (std::ranges::none_of(sources[rank], [&](u32 source) { return source >= rank; })) continue;
    for (std::vector<u32> inside = sources[rank]; !inside.empty();) {
      const u32 member = inside.back();
      inside.pop_back();
      if (member <= rank || (!keys[member].empty() && keys[member].back() == rank)) continue;
      keys[member] = key;
      inside.insert(inside.end(), sources[member].begin(), sources[member].end());
    }
    std::vector<u32> after_all = key;
    after_all.push_back(kUnreached);
    ordered[after_all] = {blocks[rank], true};
  }

  std::vector<Placed> order;
  order.reserve(ordered.size());
  for (const auto& [key, placed] : ordered) order.push_back(placed);
  return order;
}

}  // namespace lanewise::sim::ptx
