// What atomics pass from the thread that writes to the thread that reads.

#include "simulator/detectors/happens_before.hpp"

namespace lanewise::sim {

HappensBefore::ReleaseSequences& HappensBefore::sequences_at(std::size_t level,
                                                             const AccessEvent& event) {
  BlockState& state = blocks_[event.step.block.seat];
  if (level == 0) return state.in_subgroup[event.step.subgroup.number];
  if (level == 1) return state.in_block;
  return event.memory.space == Space::shared ? state.in_shared_memory : in_device_;
}

// Vulkan's "Synchronizes-With": a fence works through an atomic only if it names that atomic's
// storage class too.
HappensBefore::Fences& HappensBefore::fences_for(const AccessEvent& event, u32 slot) {
  BlockState& state = blocks_[event.step.block.seat];
  Thread& own = thread(state, slot);
  return state.across.empty() || storage_class_of(event.memory) == memory_ ? own.fences
                                                                           : state.across[slot];
}

void HappensBefore::atomic(const AccessEvent& event, u32 now) {
  const std::size_t levels = levels_in(event.how.access->scope);
  event.step.lanes.for_each([&](u32 lane) {
    for (std::size_t level = 0; level < kLevels; ++level) {
      if (!uses_level_.at(level)) continue;
      // "Release Sequence": an update continues it, and a store ends it.
      if (event.how.op == Op::store) sequences_at(level, event).erase(event.location(lane));
      if (level >= levels) continue;
      if (event.how.op != Op::store) read_atomically(event, lane, level);
      if (event.wrote.has(lane)) write_atomically(event, lane, level, now);
    }
  });
}

HappensBefore::ByLevel<VectorClock> HappensBefore::released_at(const AccessEvent& event, u32 lane) {
  ByLevel<VectorClock> released;
  for (std::size_t level = 0; follows_atomics_ && level < kLevels; ++level) {
    if (!uses_level_.at(level)) continue;
    const ReleaseSequences& sequences = sequences_at(level, event);
    if (const auto head = sequences.find(event.location(lane)); head != sequences.end())
      released.at(level) = head->second;
  }
  return released;
}

void HappensBefore::read_atomically(const AccessEvent& event, u32 lane, std::size_t level) {
  BlockState& state = blocks_[event.step.block.seat];
  const u32 slot = event.step.slot(lane);
  const Sync& sync = event.how.access->sync;
  const ReleaseSequences& sequences = sequences_at(level, event);
  const auto head = sequences.find(event.location(lane));
  VectorClock read = head == sequences.end() ? VectorClock() : head->second;
  if (released_earlier) read = released_earlier->at(level);

  // PTX's "Release and Acquire Patterns": an acquire completes the thread's earlier reads of the
  // same location too.
  if (grid_.program->is_cuda() && has_acquiring_atomics_ && (read || sync.acquires))
    read = state.reads[{event.location(lane), slot, level}] |= read;
  if (!read) return;

  Thread& own = thread(state, slot);
  if (orders(sync) && sync.acquires) {
    own.acquired |= read;
    state.threads_have_acquired = true;
    return;
  }
  fences_for(event, slot).pending.at(level) |= read;
  own.has_counted = own.has_counted || (event.how.op == Op::atomic && !event.how.is_blind &&
                                        event.step.instruction().combine != Op::copy);
}

void HappensBefore::write_atomically(const AccessEvent& event, u32 lane, std::size_t level,
                                     u32 now) {
  BlockState& state = blocks_[event.step.block.seat];
  const u32 slot = event.step.slot(lane);
  const u64 block = event.step.block.serial;
  const Sync& sync = event.how.access->sync;
  const bool releases = orders(sync) && sync.releases;
  VectorClock passed;
  if (releases) {
    passed = as_clock(past_in(state, slot, now), block, slot);
  } else if (!state.threads.empty()) {
    passed = as_clock(fences_for(event, slot).released.at(level), block, slot);
  }
  if (!state.threads.empty()) passed |= state.threads[slot].flushed.at(level);

  // PTX's "Release and Acquire Patterns": a release heads the thread's later writes of the same
  // location too.
  const std::tuple own(event.location(lane), slot, level);
  if (releases && grid_.program->is_cuda()) state.releases[own] = passed;
  if (const auto earlier = state.releases.find(own); earlier != state.releases.end())
    passed |= earlier->second;
  if (passed) sequences_at(level, event)[event.location(lane)] |= passed;
}

}  // namespace lanewise::sim
