#include "simulator/detectors/races.hpp"

#include "simulator/machine/conditions.hpp"

namespace lanewise::sim {

RaceCheck::RaceCheck(const Executable& executable, const Grid& grid, Findings& findings,
                     u64 most_blocks, bool are_apart)
    : executable_(executable),
      grid_(grid),
      findings_(findings),
      are_apart_(are_apart),
      format_(grid, most_blocks),
      shared_(grid, format_, kSharedMemory),
      buffers_(grid, format_, kBufferMemory),
      seeds_(executable) {}

void RaceCheck::block_started(const Block& block) {
  if (block.seat >= clocks_.size()) clocks_.resize(block.seat + 1);
  clocks_[block.seat] = {};
  if (!are_apart_) block_numbers_.push_back(block.number);
  for (StorageClass* memory : {&shared_, &buffers_}) {
    memory->order.start(block);
    memory->visibility.start(block);
  }
}

void RaceCheck::block_ended(const Block& block, bool /*has_stopped*/) {
  shared_.visibility.forget(block);
  if (!are_apart_) return;
  buffers_.visibility.forget(block);
  buffers_.shadow.recycle();
}

u32 RaceCheck::tick(const Block& block) {
  u32& now = clocks_[block.seat].now;
  if (now == format_.last_time()) throw OutOfBudget{2};
  return ++now;
}

void RaceCheck::fenced(const Step& step) {
  const u32 now = tick(step.block);
  clocks_[step.block.seat].last_fence = step.pc;
  for (StorageClass* memory : {&shared_, &buffers_}) {
    memory->order.fence(step, step.sync(), now);
    memory->visibility.synchronized(step, step.sync(), now);
  }
}

void RaceCheck::met(std::span<const Step> steps, Scope scope) {
  const Step& first = steps.front();
  const u32 now = tick(first.block);
  clocks_[first.block.seat].last_fence = scope == Scope::block ? kNone : first.pc;
  for (StorageClass* memory : {&shared_, &buffers_}) {
    memory->order.meet(steps, scope, now);
    if (!memory->visibility.is_tracked()) continue;
    for (const Step& step : steps) memory->visibility.synchronized(step, first.sync(), now);
  }
}

void RaceCheck::arrived(std::span<const Step> steps, bool fills) {
  const u32 now = tick(steps.front().block);
  for (StorageClass* memory : {&shared_, &buffers_}) memory->order.arrive(steps, fills, now);
}

void RaceCheck::follow_atomic(const AccessEvent& event) {
  const Sync& sync = event.how.access->sync;
  const u32 now = sync.memory != 0 ? tick(event.step.block) : 0;
  for (StorageClass* memory : {&shared_, &buffers_}) {
    if (memory->order.follows_atomics()) memory->order.atomic(event, now);
    if (now != 0) memory->visibility.synchronized(event.step, sync, now);
  }
}

void RaceCheck::check(const AccessEvent& event) {
  const Step& step = event.step;
  const AccessStep& how = event.how;
  const bool is_shared = event.memory.space == Space::shared;
  if (seeds_.has_any_swap()) seeds_.accessed(event);
  Attempt attempt{event, is_shared ? shared_ : buffers_};
  if (is_shared || are_apart_) {
    const u64 block = step.block.serial;
    attempt.first_open = std::max<Record>(
        is_shared ? first_open_in_shared_memory(step.block) : format_.moment(block, 0), 1);
    attempt.open_count = format_.moment(block + 1, 0) - attempt.first_open;
  }
  const Record common = format_.moment(step.block.serial, clocks_[step.block.seat].now) |
                        format_.instruction_bits(step.pc);
  attempt.record = common;

  const u64 lowest = event.lowest_location();
  const u32 unit_bits = std::countr_zero(lowest | event.places.delta_bits |
                                         (how.access->unused_parts == 0 ? how.bytes : how.size) |
                                         u64{1} << ShadowPage::kLargestUnitBits);
  const u64 highest = lowest + event.places.reach + how.bytes - 1;
  Lanes rest = step.lanes;
  if ((lowest ^ highest) >> ShadowPage::kBits == 0 && !how.compares &&
      !attempt.memory.visibility.is_tracked()) {
    ShadowPage& page = attempt.memory.shadow.page_at(lowest, unit_bits);
    rest = {};
    for (u64 skipped = 0; skipped < how.bytes; skipped += u64{1} << page.unit_bits) {
      if ((how.access->unused_parts >> skipped / how.size & 1) == 0)
        rest |= check_quiet_lanes(attempt, page, skipped);
    }
  }
  rest.for_each([&](u32 lane) {
    attempt.lane = lane;
    attempt.record = common | format_.slot_bits(step.slot(lane));
    attempt.writes = event.wrote.has(lane);
    check_lane(attempt, unit_bits);
  });
}

// Most units remember nothing that is open, or only the thread's own accesses, and just take the
// new record. Returns the lanes of the others.
Lanes RaceCheck::check_quiet_lanes(const Attempt& attempt, ShadowPage& page, u64 skipped) const {
  const AccessEvent& event = attempt.event;
  const bool writes = event.how.op != Op::load;
  const u32 own_plane = ShadowPage::plane_for(writes, attempt.access().is_atomic);
  Record* const own = page.use(own_plane);
  std::array<const Record*, ShadowPage::kPlanes> others{};
  std::size_t count = 0;
  for (u32 rest =
           page.planes_in_use & (writes ? 0xff : ShadowPage::kWritePlanes) & ~(1U << own_plane);
       rest != 0; rest &= rest - 1)
    others[count++] = page.planes[std::countr_zero(rest)].data();

  const u64 first = (event.lowest_location() + skipped) & low_mask(ShadowPage::kBits);
  const u32 unit_bits = page.unit_bits;
  const Record thread_mask = format_.thread_mask();
  const Record next_slot = format_.slot_bits(1);
  const Record first_record = attempt.record | format_.slot_bits(event.step.slot(0));
  const Record first_open = attempt.first_open;
  const Record open_count = attempt.open_count;
  return event.step.lanes.where([&](u32 lane) {
    const u64 unit = (first + event.places.deltas[lane]) >> unit_bits;
    const Record record = first_record + lane * next_slot;
    const auto matters = [&](Record earlier) {
      return earlier - first_open < open_count && ((earlier ^ record) & thread_mask) != 0;
    };
    bool any_matters = matters(own[unit]);
    for (std::size_t plane = 0; plane < count; ++plane) any_matters |= matters(others[plane][unit]);
    if (!any_matters) own[unit] = record;
    return any_matters;
  });
}

void RaceCheck::check_lane(Attempt& attempt, u32 unit_bits) {
  const AccessStep& how = attempt.event.how;
  const u64 first = attempt.event.location(attempt.lane);
  for (u32 skipped = 0; skipped < how.bytes;) {
    ShadowPage& page = attempt.memory.shadow.page_at(first + skipped, unit_bits);
    if (how.access->unused_parts == 0 || (how.access->unused_parts >> skipped / how.size & 1) == 0)
      check_unit(attempt, page,
                 ((first + skipped) & low_mask(ShadowPage::kBits)) >> page.unit_bits);
    skipped += 1U << page.unit_bits;
  }
}

inline void RaceCheck::check_unit(const Attempt& attempt, ShadowPage& page, u64 unit) {
  const u32 own = ShadowPage::plane_for(attempt.writes, attempt.access().is_atomic);
  bool last_is_unordered = false;
  for (u32 rest =
           page.planes_in_use & (attempt.writes ? 0xff : ShadowPage::kWritePlanes | 1U << own);
       rest != 0; rest &= rest - 1) {
    const u32 plane = std::countr_zero(rest);
    const Record earlier = page.planes[plane][unit];
    const bool is_unordered =
        attempt.is_open(earlier) &&
        conflicts(attempt, earlier, (ShadowPage::kWritePlanes >> plane & 1) != 0);
    if (plane == own) last_is_unordered = is_unordered;
  }
  // PTX's "Observation order": an update reads what the atomic writes before it left, so they
  // precede all that follows it, and the last block to count itself in may reset the counter.
  // Vulkan's model promises no such order.
  if (attempt.writes && attempt.event.how.op == Op::atomic &&
      grid_.program->model != MemoryModel::vulkan) {
    last_is_unordered = false;
    if (!page.planes[own + 1].empty()) page.planes[own + 1][unit] = 0;
  }
  remember(attempt, page, own, unit, last_is_unordered);
}

// An access that the new one is ordered after need not be kept: whatever races with it races with
// the new one too. Of two that are not, the one farther from the new one is kept.
inline void RaceCheck::remember(const Attempt& attempt, ShadowPage& page, u32 plane, u64 unit,
                                bool last_is_unordered) const {
  const Record record = attempt.record;
  const Record last = std::exchange(page.use(plane)[unit], record);
  if (!last_is_unordered) return;
  Record& other = page.use(plane + 1)[unit];
  const auto is_superseded = [&] {
    const Stamp stamp = format_.stamp_of(other);
    return stamp.block == attempt.block().serial && stamp.time < format_.stamp_of(last).time &&
           attempt.follows(stamp);
  };
  if (!attempt.is_open(other) ||
      format_.distance(last, record) >= format_.distance(other, record) || is_superseded())
    other = last;
}

// Why two accesses are not "Morally strong operations" in PTX, or "Mutually-Ordered Atomics" in
// Vulkan: both atomic, on the very same bytes, and each in the other's scope.
std::optional<RaceCheck::Fault> RaceCheck::fault_as_atomics(const Attempt& attempt, Record earlier,
                                                            Scope apart) const {
  const AccessStep& first = step_of(earlier);
  const AccessStep& second = attempt.event.how;
  if (!first.access->is_atomic || !second.access->is_atomic) return Fault::unordered;
  // The volatile tail of a sum takes a warp to run in step, which no model promises.
  if (apart == Scope::subgroup && &attempt.memory == &shared_ &&
      (first.access->is_volatile || second.access->is_volatile))
    return Fault::unordered;
  if (std::min(first.access->scope, second.access->scope) < apart) return Fault::scope_too_narrow;
  if (first.size != second.size) return Fault::sizes_differ;
  return std::nullopt;
}

// Reports a race if there is one. Returns whether the two are unordered, which may be harmless.
inline bool RaceCheck::conflicts(const Attempt& attempt, Record earlier, bool was_write) {
  Visibility& visibility = attempt.memory.visibility;
  const Scope apart = format_.distance(earlier, attempt.record);
  if (apart == Scope::thread) {
    if (was_write && attempt.writes)
      visibility.overwrote(earlier, attempt.viewer(), attempt.record);
    return false;
  }
  const Stamp stamp = format_.stamp_of(earlier);
  const bool is_ordered = attempt.follows(stamp);
  if (!was_write && !attempt.writes) return !is_ordered;

  if (was_write && attempt.event.how.op != Op::store && visibility.is_tracked() &&
      (is_ordered || attempt.access().sync.acquires))
    visibility.loaded(earlier, attempt.viewer(), apart);
  const std::optional<Fault> fault = fault_as_atomics(attempt, earlier, apart);
  if (!fault) return !is_ordered;
  if (is_ordered) {
    if (!visibility.is_visible(earlier, was_write, attempt.viewer(), apart))
      report(attempt, earlier, was_write, Fault::not_visible);
    return false;
  }
  const bool lacks_only_a_fence =
      apart == Scope::device &&
      attempt.memory.order.lacks_only_a_fence(stamp, attempt.block(), attempt.slot()) &&
      visibility.is_visible(earlier, was_write, attempt.viewer(), apart);
  report(attempt, earlier, was_write, lacks_only_a_fence ? Fault::no_acquire : *fault);
  return true;
}

}  // namespace lanewise::sim
