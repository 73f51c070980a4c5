#include "simulator/detectors/fence_order.hpp"

#include <algorithm>

namespace lanewise::sim {

void FenceOrder::start(const Block& block) {
  if (block.seat >= blocks_.size()) blocks_.resize(block.seat + 1);
  blocks_[block.seat] = {};
}

void FenceOrder::fence(const Step& step, const Sync& sync) {
  if (!sync.is_total || sync.scope == Scope::thread) return;
  step.lanes.for_each([&](u32 lane) {
    const Stamp stamp = races_.stamp_of(step, lane);
    Fence& fence = blocks_[step.block.seat]
                       .waiting.try_emplace({stamp.slot, sync.scope}, Fence{stamp})
                       .first->second;
    for (const u8 memory : {kSharedMemory, kBufferMemory}) {
      if ((sync.memory & memory) == 0) continue;
      const HappensBefore& order = races_.order_of(memory);
      fence.clocks.at(memory - 1) = order.as_clock(
          order.past_of(step.block, stamp.slot, stamp.time), stamp.block, stamp.slot);
    }
  });
}

void FenceOrder::place_fences(const Block& block) {
  BlockState& state = blocks_[block.seat];
  for (const auto& [whose, fence] : state.waiting) {
    Clocks& seen = state.placed.try_emplace(whose.first, Fence{fence.stamp}).first->second.clocks;
    for (std::size_t memory = 0; memory < seen.size(); ++memory) {
      if (!fence.clocks.at(memory)) continue;
      seen.at(memory) |= state.fenced.at(memory);
      state.fenced.at(memory) |= fence.clocks.at(memory);
      if (whose.second != Scope::device) continue;
      seen.at(memory) |= fenced_in_device_.at(memory);
      fenced_in_device_.at(memory) |= fence.clocks.at(memory);
    }
  }
  state.waiting.clear();
}

bool FenceOrder::puts_before(const Stamp& access, u8 memory, const Block& block, u32 slot) const {
  // Any barrier passes a fence on: GLSL's orders no buffer by itself, but does keep threads in
  // step.
  const auto precedes = [&](const Stamp& fence) {
    return races_.order_of(kSharedMemory).is_before(fence, block, slot) ||
           races_.order_of(kBufferMemory).is_before(fence, block, slot);
  };
  return std::ranges::any_of(blocks_[block.seat].placed, [&](const auto& placed) {
    const Fence& fence = placed.second;
    return precedes(fence.stamp) &&
           races_.order_of(memory).covers(fence.clocks.at(memory - 1), access);
  });
}

}  // namespace lanewise::sim
