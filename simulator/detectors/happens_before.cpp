#include "simulator/detectors/happens_before.hpp"

#include <algorithm>
#include <utility>

namespace lanewise::sim {
namespace {

// The threads that meet at such an instruction.
Scope meeting_at(Op op) {
  return op == Op::barrier            ? Scope::block
         : op == Op::subgroup_barrier ? Scope::subgroup
                                      : Scope::thread;
}

void for_each_slot(std::span<const Step> steps, const auto& visit) {
  for (const Step& step : steps) step.lanes.for_each([&](u32 lane) { visit(step.slot(lane)); });
}

}  // namespace

// Only the scopes that the program names are tracked. A barrier that orders everything for its own
// threads gives an atomic nothing more to pass on to them.
HappensBefore::HappensBefore(const Grid& grid, u8 memory) : grid_(grid), memory_(memory) {
  const Program& program = *grid.program;
  bool has_atomics = false;
  const auto use = [&](Scope scope) {
    if (scope != Scope::thread) uses_level_.at(levels_in(scope) - 1) = true;
  };
  for (const Instruction& instruction : program.code) {
    const Op op = instruction.op;
    const Scope own = meeting_at(op);
    use(own);
    const Sync* sync =
        op == Op::fence || own != Scope::thread ? &program.sync_of(instruction) : nullptr;
    if (is_access(op) && program.access_of(instruction).is_atomic) {
      has_atomics = true;
      use(program.access_of(instruction).scope);
      sync = &program.access_of(instruction).sync;
      has_acquiring_atomics_ = has_acquiring_atomics_ || sync->acquires;
    }
    if (sync == nullptr || !orders(*sync)) continue;
    use(sync->scope);
    follows_atomics_ =
        follows_atomics_ || (sync->releases && (sync->scope > own || !sync->acquires));
  }
  follows_atomics_ = follows_atomics_ && has_atomics;
}

void HappensBefore::start(const Block& block) {
  if (block.seat >= blocks_.size()) blocks_.resize(block.seat + 1);
  BlockState& state = blocks_[block.seat];
  state.settled = 0;
  state.settled_in_subgroup.assign(grid_.subgroups(), 0);
  state.acquired = {};
  state.arrivals = {};
  state.threads.clear();
  state.across.clear();
  state.threads_have_acquired = false;
  if (!follows_atomics_) return;
  state.in_subgroup.assign(uses_level_[0] ? grid_.subgroups() : 0, {});
  state.in_block.clear();
  state.in_shared_memory.clear();
  state.releases.clear();
  state.reads.clear();
}

bool HappensBefore::covers(const VectorClock& clock, const Stamp& access) const {
  return clock && clock.covers(access.block, access.slot / grid_.width, access.slot, access.time);
}

bool HappensBefore::is_before(const Stamp& access, const Block& block, u32 slot) const {
  const BlockState& state = blocks_[block.seat];
  if (access.block == block.serial) {
    if (access.slot == slot || access.time < state.settled) return true;  // "Program order"
    if ((access.slot ^ slot) < grid_.width &&
        access.time < state.settled_in_subgroup[slot >> std::countr_zero(grid_.width)])
      return true;
  }
  return covers(state.acquired, access) ||
         (state.threads_have_acquired && covers(state.threads[slot].acquired, access));
}

bool HappensBefore::is_in(const Past& past, const Stamp& access, const Block& block,
                          u32 slot) const {
  const u32 time = std::max({past.block, (access.slot ^ slot) < grid_.width ? past.subgroup : 0,
                             access.slot == slot ? past.own : 0});
  return (access.block == block.serial && access.time < time) || covers(past.acquired, access) ||
         covers(past.acquired_by_block, access);
}

bool HappensBefore::lacks_only_a_fence(const Stamp& access, const Block& block, u32 slot) const {
  const BlockState& state = blocks_[block.seat];
  if (state.threads.empty() || !state.threads[slot].has_counted) return false;
  const Thread& own = state.threads[slot];
  return covers(own.fences.pending.back(), access) || covers(own.observed.back(), access);
}

HappensBefore::Thread& HappensBefore::thread(BlockState& state, u32 slot) const {
  if (state.threads.empty()) {
    state.threads.resize(grid_.slots());
    if (follows_atomics_ && grid_.program->model == MemoryModel::vulkan)
      state.across.resize(grid_.slots());
  }
  return state.threads[slot];
}

Past HappensBefore::past_of(const Block& block, u32 slot, u32 now) const {
  return past_in(blocks_[block.seat], slot, now);
}

Past HappensBefore::past_in(const BlockState& state, u32 slot, u32 now) const {
  return {now, state.settled_in_subgroup[slot / grid_.width], state.settled,
          state.threads_have_acquired ? state.threads[slot].acquired : VectorClock(),
          state.acquired};
}

VectorClock HappensBefore::as_clock(const Past& past, u64 block, u32 slot) const {
  if (past.own == 0) return {};
  VectorClock clock(
      block, {past.block,
              {{slot, past.own}, {BlockTimes::kSubgroupKey + slot / grid_.width, past.subgroup}}});
  clock |= past.acquired;
  clock |= past.acquired_by_block;
  return clock;
}

// "Synchronizes-With": an acquire fence completes the relaxed atomic reads before it.
void HappensBefore::acquire(BlockState& state, u32 slot, const Sync& sync) {
  const bool reaches_across = !state.across.empty() && sync.memory == kBothMemories;
  for (std::size_t level = 0; level < levels_in(sync.scope) && !state.threads.empty(); ++level) {
    Thread& own = state.threads[slot];
    VectorClock& pending = own.fences.pending.at(level);
    if (sync.is_total) pending |= own.observed.at(level);
    if (reaches_across) pending |= std::exchange(state.across[slot].pending.at(level), {});
    if (!pending) continue;
    own.acquired |= std::exchange(pending, {});
    state.threads_have_acquired = true;
  }
}

// "Synchronizes-With": a release fence heads the relaxed atomic writes after it.
void HappensBefore::fence(const Step& step, const Sync& sync, u32 now) {
  if (!orders(sync)) return;
  BlockState& state = blocks_[step.block.seat];
  step.lanes.for_each([&](u32 lane) {
    const u32 slot = step.slot(lane);
    if (sync.acquires) acquire(state, slot, sync);
    for (std::size_t level = 0; sync.releases && level < levels_in(sync.scope); ++level) {
      if (!uses_level_.at(level)) continue;
      Thread& own = thread(state, slot);
      const Past& released = own.fences.released.at(level) = past_in(state, slot, now);
      if (sync.is_total && follows_atomics_) own.fenced.at(level) = released;
      if (!state.across.empty() && sync.memory == kBothMemories)
        state.across[slot].released.at(level) = released;
    }
  });
}

// "Synchronizes-With": a control barrier joins the release fences before it to the acquire fences
// after it, and may be both itself.
void HappensBefore::meet(std::span<const Step> steps, Scope scope, u32 now) {
  BlockState& state = blocks_[steps[0].block.seat];
  const Sync& sync = steps[0].sync();
  const bool orders_all = orders(sync) && sync.acquires && sync.releases && sync.scope >= scope;
  if (orders_all && meet_whole(state, steps, scope, now)) {
    pool(state, steps, scope);
    // To threads that took no part in it, it is still a fence.
    if (sync.scope > scope || follows_atomics_) {
      for (const Step& step : steps) fence(step, sync, now);
    }
    return;
  }
  Sync half = sync;
  half.acquires = false;
  for (const Step& step : steps) fence(step, half, now);
  if (!state.threads.empty()) exchange(state, steps, scope);
  pool(state, steps, scope);
  for (const Step& step : steps) fence(step, sync, now);
}

void HappensBefore::arrive(std::span<const Step> steps, bool fills, u32 now) {
  BlockState& state = blocks_[steps[0].block.seat];
  for (const Step& step : steps) fence(step, step.sync(), now);
  VectorClock& left = state.arrivals.at(barrier_number(steps[0]));
  left |= released_by(state, steps, false, levels_in(Scope::block) - 1);
  if (fills) left = {};
}

// If all that are left of a block or a subgroup take part, one time stands for them all. But a
// barrier with a count does not wait for other warps to exit, so it orders nothing of theirs.
bool HappensBefore::meet_whole(BlockState& state, std::span<const Step> steps, Scope scope,
                               u32 now) {
  u64 absent = 0;
  if (scope == Scope::subgroup) absent = steps[0].subgroup.launched.count();
  for (const Subgroup& subgroup : steps[0].block.subgroups) {
    if (scope == Scope::subgroup) break;
    const bool is_left_out = !subgroup.live && steps[0].operand(1) != 0;
    absent += is_left_out ? 1 : subgroup.live.count();
  }
  for (const Step& step : steps) absent -= step.lanes.count();
  if (absent != 0) return false;
  if (scope == Scope::block) state.arrivals.at(barrier_number(steps[0])) = {};

  (scope == Scope::block ? state.settled : state.settled_in_subgroup[steps[0].subgroup.number]) =
      now;
  if (state.threads.empty()) return true;
  VectorClock shared;
  for_each_slot(steps, [&](u32 slot) {
    acquire(state, slot, steps[0].sync());
    shared |= state.threads[slot].acquired;
  });
  if (!shared) return true;
  if (scope == Scope::block) state.acquired |= std::exchange(shared, {});
  for_each_slot(steps, [&](u32 slot) { state.threads[slot].acquired = shared; });
  return true;
}

VectorClock HappensBefore::released_by(const BlockState& state, std::span<const Step> steps,
                                       bool by_total_fences, std::size_t level) const {
  BlockTimes times;
  VectorClock shared;
  std::vector<u32> subgroup_times(grid_.subgroups());
  for (const Step& step : steps) {
    step.lanes.for_each([&](u32 lane) {
      const Thread& own = state.threads[step.slot(lane)];
      const Past& released = (by_total_fences ? own.fenced : own.fences.released).at(level);
      times.all = std::max(times.all, released.block);
      if (released.own != 0) times.some.emplace_back(step.slot(lane), released.own);
      subgroup_times[step.subgroup.number] =
          std::max(subgroup_times[step.subgroup.number], released.subgroup);
      shared |= released.acquired;
      shared |= released.acquired_by_block;
    });
  }
  if (times.some.empty()) return {};
  std::ranges::sort(times.some);
  for (u32 subgroup = 0; subgroup < subgroup_times.size(); ++subgroup) {
    if (subgroup_times[subgroup] != 0)
      times.some.emplace_back(BlockTimes::kSubgroupKey + subgroup, subgroup_times[subgroup]);
  }
  return shared |= VectorClock(steps[0].block.serial, std::move(times));
}

// "Fence-SC order": of two total fences one comes first, and it cannot be the one that follows the
// atomic's reader. So with a barrier between, one thread's atomic passes on what the others fenced,
// or brings what they will fence for.
void HappensBefore::pool(BlockState& state, std::span<const Step> steps, Scope scope) const {
  if (!follows_atomics_ || state.threads.empty()) return;
  for (std::size_t level = levels_in(scope); level < kLevels; ++level) {
    if (!uses_level_.at(level)) continue;
    VectorClock flushed = released_by(state, steps, true, level);
    VectorClock observed;
    bool has_counted = false;
    const Thread* last = nullptr;  // Most threads have what the one before them has.
    for_each_slot(steps, [&](u32 slot) {
      const Thread& own = state.threads[slot];
      if (last == nullptr || last->flushed != own.flushed) flushed |= own.flushed.at(level);
      if (last == nullptr || last->observed != own.observed) observed |= own.observed.at(level);
      observed |= own.fences.pending.at(level);
      has_counted = has_counted || own.has_counted;
      last = &own;
    });
    for_each_slot(steps, [&](u32 slot) {
      Thread& own = state.threads[slot];
      own.fenced.at(level) = {};
      own.flushed.at(level) = flushed;
      own.observed.at(level) = observed;
      own.has_counted = has_counted;
    });
  }
}

// Each thread that meets acquires what the others released before. In Vulkan's model that takes a
// fence of its own.
void HappensBefore::exchange(BlockState& state, std::span<const Step> steps, Scope scope) const {
  const std::size_t level = levels_in(scope) - 1;
  VectorClock shared = released_by(state, steps, false, level);
  if (scope == Scope::block)
    shared |= std::exchange(state.arrivals.at(barrier_number(steps[0])), {});
  if (!shared) return;

  // Most threads had the same clock before, and so have the same after.
  const bool needs_fence = grid_.program->model == MemoryModel::vulkan;
  std::optional<std::pair<VectorClock, VectorClock>> last;
  for (const Step& step : steps) {
    step.lanes.for_each([&](u32 lane) {
      Thread& own = state.threads[step.slot(lane)];
      VectorClock& target = needs_fence ? own.fences.pending.at(level) : own.acquired;
      if (!last || last->first != target) (last = {target, target})->second |= shared;
      target = last->second;
    });
  }
  state.threads_have_acquired = true;
}

}  // namespace lanewise::sim
