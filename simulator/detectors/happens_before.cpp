#include "simulator/detectors/happens_before.hpp"

#include <utility>

#include <algorithm>

namespace lanewise::sim {
namespace {

// How many levels a scope takes in.
std::size_t levels_in(Scope scope) { return static_cast<std::size_t>(scope); }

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
    if (op == Op::barrier) use(Scope::block);
    if (op == Op::subgroup_barrier) use(Scope::subgroup);
    const Sync* sync = op == Op::fence || op == Op::barrier || op == Op::subgroup_barrier
                           ? &program.sync_of(instruction)
                           : nullptr;
    if (is_access(op) && program.access_of(instruction).is_atomic) {
      has_atomics = true;
      use(program.access_of(instruction).scope);
      sync = &program.access_of(instruction).sync;
    }
    if (sync == nullptr || !orders(*sync)) continue;
    use(sync->scope);
    const Scope own = op == Op::barrier            ? Scope::block
                      : op == Op::subgroup_barrier ? Scope::subgroup
                                                   : Scope::thread;
    follows_atomics_ =
        follows_atomics_ || (sync->releases && (sync->scope > own || !sync->acquires));
  }
  follows_atomics_ = follows_atomics_ && has_atomics;
}

void HappensBefore::start(const Block& block) {
  if (block.seat >= seats_.size()) seats_.resize(block.seat + 1);
  Seat& seat = seats_[block.seat];
  seat.settled = 0;
  seat.settled_in_subgroup.assign(grid_.subgroups(), 0);
  seat.common = {};
  seat.arrivals = {};
  seat.threads.clear();
  seat.has_knowers = false;
  seat.heads.clear();
  seat.shared_heads.clear();
  seat.subgroup_heads.assign(follows_atomics_ && uses_level_[0] ? grid_.subgroups() : 0, {});
}

bool HappensBefore::is_before(const Stamp& access, const Block& block, u32 slot) const {
  const Seat& seat = seats_[block.seat];
  const u32 subgroup = access.slot >> std::countr_zero(grid_.width);
  if (access.block == block.number) {
    if (access.slot == slot || access.time < seat.settled) return true;
    if ((access.slot ^ slot) < grid_.width && access.time < seat.settled_in_subgroup[subgroup])
      return true;
  }
  const auto is_in = [&](const Knowledge& knowledge) {
    return knowledge && knowledge.covers(access.block, subgroup, access.slot, access.time);
  };
  return is_in(seat.common) || (seat.has_knowers && is_in(seat.threads[slot].known));
}

HappensBefore::Thread& HappensBefore::thread(Seat& seat, u32 slot) const {
  if (seat.threads.empty()) seat.threads.resize(grid_.slots());
  return seat.threads[slot];
}

HappensBefore::Released HappensBefore::snapshot(const Seat& seat, u32 slot, u32 now) const {
  return {now, seat.settled_in_subgroup[slot / grid_.width], seat.settled,
          seat.has_knowers ? seat.threads[slot].known : Knowledge(), seat.common};
}

Knowledge HappensBefore::whole(const Released& released, u64 block, u32 slot) const {
  if (released.own == 0) return {};
  Knowledge knowledge(
      block,
      {released.all,
       {{slot, released.own}, {BlockTimes::kSubgroupKey + slot / grid_.width, released.subgroup}}});
  knowledge |= released.known;
  knowledge |= released.common;
  return knowledge;
}

void HappensBefore::acquire(Seat& seat, u32 slot, const Sync& sync) const {
  for (std::size_t level = 0; level < levels_in(sync.scope) && !seat.threads.empty(); ++level) {
    Thread& own = seat.threads[slot];
    if (sync.is_total) own.pending.at(level) |= own.observed.at(level);
    if (!own.pending.at(level)) continue;
    own.known |= std::exchange(own.pending.at(level), {});
    seat.has_knowers = true;
  }
}

void HappensBefore::fence(const Step& step, const Sync& sync, u32 now) {
  if (!orders(sync)) return;
  Seat& seat = seats_[step.block.seat];
  step.lanes.for_each([&](u32 lane) {
    const u32 slot = step.slot(lane);
    if (sync.acquires) acquire(seat, slot, sync);
    for (std::size_t level = 0; sync.releases && level < levels_in(sync.scope); ++level) {
      if (!uses_level_.at(level)) continue;
      Thread& own = thread(seat, slot);
      own.released.at(level) = snapshot(seat, slot, now);
      if (sync.is_total && follows_atomics_) own.fenced.at(level) = own.released.at(level);
    }
  });
}

void HappensBefore::meet(std::span<const Step> steps, Scope scope, u32 now) {
  Seat& seat = seats_[steps[0].block.seat];
  const Sync& sync = steps[0].sync();
  const bool orders_all = orders(sync) && sync.acquires && sync.releases && sync.scope >= scope;
  if (orders_all && meet_whole(seat, steps, scope, now)) {
    pool(seat, steps, scope);
    // To threads that took no part in it, it is still a fence.
    if (sync.scope > scope || follows_atomics_) {
      for (const Step& step : steps) fence(step, sync, now);
    }
    return;
  }
  Sync half = sync;
  half.acquires = false;
  for (const Step& step : steps) fence(step, half, now);
  if (!seat.threads.empty()) exchange(seat, steps, scope);
  pool(seat, steps, scope);
  for (const Step& step : steps) fence(step, sync, now);
}

void HappensBefore::arrive(std::span<const Step> steps, bool fills, u32 now) {
  Seat& seat = seats_[steps[0].block.seat];
  for (const Step& step : steps) fence(step, step.sync(), now);
  Knowledge& left = seat.arrivals.at(barrier_number(steps[0]));
  left |= released_by(seat, steps, &Thread::released, levels_in(Scope::block) - 1);
  if (fills) left = {};
}

// If all that are left of a block or a subgroup take part, one time stands for them all. But a
// barrier with a count does not wait for other warps to exit, so it orders nothing of theirs.
bool HappensBefore::meet_whole(Seat& seat, std::span<const Step> steps, Scope scope, u32 now) {
  u64 absent = 0;
  if (scope == Scope::subgroup) absent = steps[0].subgroup.launched.count();
  for (const Subgroup& subgroup : steps[0].block.subgroups) {
    if (scope == Scope::subgroup) break;
    const bool is_left_out = !subgroup.live && steps[0].operand(1) != 0;
    absent += is_left_out ? 1 : subgroup.live.count();
  }
  for (const Step& step : steps) absent -= step.lanes.count();
  if (absent != 0) return false;
  if (scope == Scope::block) seat.arrivals.at(barrier_number(steps[0])) = {};

  (scope == Scope::block ? seat.settled : seat.settled_in_subgroup[steps[0].subgroup.number]) = now;
  if (seat.threads.empty()) return true;
  Knowledge shared;
  for_each_slot(steps, [&](u32 slot) {
    acquire(seat, slot, steps[0].sync());
    shared |= seat.threads[slot].known;
  });
  if (!shared) return true;
  if (scope == Scope::block) seat.common |= std::exchange(shared, {});
  for_each_slot(steps, [&](u32 slot) { seat.threads[slot].known = shared; });
  return true;
}

Knowledge HappensBefore::released_by(const Seat& seat, std::span<const Step> steps,
                                     ByLevel<Released> Thread::*which, std::size_t level) const {
  BlockTimes times;
  Knowledge shared;
  std::vector<u32> subgroup_times(grid_.subgroups());
  for (const Step& step : steps) {
    step.lanes.for_each([&](u32 lane) {
      const Released& released = (seat.threads[step.slot(lane)].*which).at(level);
      times.all = std::max(times.all, released.all);
      if (released.own != 0) times.some.emplace_back(step.slot(lane), released.own);
      subgroup_times[step.subgroup.number] =
          std::max(subgroup_times[step.subgroup.number], released.subgroup);
      shared |= released.known;
      shared |= released.common;
    });
  }
  if (times.some.empty()) return {};
  std::ranges::sort(times.some);
  for (u32 subgroup = 0; subgroup < subgroup_times.size(); ++subgroup) {
    if (subgroup_times[subgroup] != 0)
      times.some.emplace_back(BlockTimes::kSubgroupKey + subgroup, subgroup_times[subgroup]);
  }
  return shared |= Knowledge(steps[0].block.number, std::move(times));
}

// Of two total fences one comes first, and it cannot be the one that follows the atomic's reader.
// So with a barrier between, one thread's atomic passes on what the others fenced, or brings what
// they will fence for.
void HappensBefore::pool(Seat& seat, std::span<const Step> steps, Scope scope) const {
  if (!follows_atomics_ || seat.threads.empty()) return;
  for (std::size_t level = levels_in(scope); level < kLevels; ++level) {
    if (!uses_level_.at(level)) continue;
    Knowledge flushed = released_by(seat, steps, &Thread::fenced, level);
    Knowledge observed;
    const Thread* last = nullptr;  // Most threads have what the one before them has.
    for_each_slot(steps, [&](u32 slot) {
      const Thread& own = seat.threads[slot];
      if (last == nullptr || last->flushed != own.flushed) flushed |= own.flushed.at(level);
      if (last == nullptr || last->observed != own.observed) observed |= own.observed.at(level);
      observed |= own.pending.at(level);
      last = &own;
    });
    for_each_slot(steps, [&](u32 slot) {
      Thread& own = seat.threads[slot];
      own.fenced.at(level) = {};
      own.flushed.at(level) = flushed;
      own.observed.at(level) = observed;
    });
  }
}

// Each thread that meets learns what the others released before.
void HappensBefore::exchange(Seat& seat, std::span<const Step> steps, Scope scope) const {
  const std::size_t level = levels_in(scope) - 1;
  Knowledge shared = released_by(seat, steps, &Thread::released, level);
  if (scope == Scope::block)
    shared |= std::exchange(seat.arrivals.at(barrier_number(steps[0])), {});
  if (!shared) return;

  // Most threads knew the same before, and so know the same after.
  const bool needs_fence = grid_.program->model == MemoryModel::vulkan;
  std::optional<std::pair<Knowledge, Knowledge>> last;
  for (const Step& step : steps) {
    step.lanes.for_each([&](u32 lane) {
      Thread& own = seat.threads[step.slot(lane)];
      Knowledge& target = needs_fence ? own.pending.at(level) : own.known;
      if (!last || last->first != target) (last = {target, target})->second |= shared;
      target = last->second;
    });
  }
  seat.has_knowers = true;
}

HappensBefore::Heads& HappensBefore::heads_at(std::size_t level, const Step& step, bool is_shared) {
  Seat& seat = seats_[step.block.seat];
  if (level == 0) return seat.subgroup_heads[step.subgroup.number];
  if (level == 1) return seat.heads;
  return is_shared ? seat.shared_heads : heads_;
}

void HappensBefore::atomic(const Step& step, u32 lane, u64 location, bool is_shared, bool wrote,
                           u32 now) {
  const Instruction& instruction = step.instruction();
  const Access& access = grid_.program->access_of(instruction);
  const bool orders_itself = orders(access.sync);
  Seat& seat = seats_[step.block.seat];
  const u32 slot = step.slot(lane);
  for (std::size_t level = 0; level < kLevels; ++level) {
    if (!uses_level_.at(level)) continue;
    Heads& heads = heads_at(level, step, is_shared);
    // A store starts afresh, while an update passes on what it found.
    if (instruction.op == Op::store) heads.erase(location);
    if (level >= levels_in(access.scope)) continue;

    if (const auto head = heads.find(location); head != heads.end()) {
      Thread& own = thread(seat, slot);
      const bool acquires = orders_itself && access.sync.acquires;
      (acquires ? own.known : own.pending.at(level)) |= head->second;
      seat.has_knowers = seat.has_knowers || acquires;
    }
    const bool releases = orders_itself && access.sync.releases;
    if (!wrote || (!releases && seat.threads.empty())) continue;
    Knowledge passed =
        whole(releases ? snapshot(seat, slot, now) : seat.threads[slot].released.at(level),
              step.block.number, slot);
    if (!seat.threads.empty()) passed |= seat.threads[slot].flushed.at(level);
    if (passed) heads[location] |= passed;
  }
}

}  // namespace lanewise::sim
