#include "simulator/detectors/races.hpp"

#include "common/error.hpp"

namespace lanewise::sim {
namespace {

constexpr u32 kLargestUnitBits = 4;
constexpr u32 kFewestTimeBits = 12;

u32 bits_for(u64 count) { return static_cast<u32>(std::bit_width(count)); }

}  // namespace

void RaceCheck::Shadow::refine(u32 bits) {
  for (ZeroedArray<Record>& plane : planes) {
    if (!plane) continue;
    ZeroedArray<Record> finer(bytes >> bits);
    for (std::size_t unit = 0; unit <= bytes >> bits; ++unit) {
      if (const Record record = plane[unit >> (unit_bits - bits)]; record != 0)
        finer[unit] = record;
    }
    plane = std::move(finer);
  }
  unit_bits = bits;
}

RaceCheck::Record& RaceCheck::Shadow::at(u32 plane, u64 unit) {
  if (!planes[plane]) {
    planes[plane] = ZeroedArray<Record>(bytes >> unit_bits);
    planes_made |= 1U << plane;
  }
  return planes[plane][unit];
}

void RaceCheck::launch_started(const Grid& grid) {
  grid_ = &grid;
  const std::vector<Instruction>& code = grid.program->code;
  pcs_ = {0};
  numbers_.assign(code.size(), 0);
  for (u32 pc = 0; pc < code.size(); ++pc) {
    if (!is_access(code[pc].op)) continue;
    numbers_[pc] = static_cast<u32>(pcs_.size());
    pcs_.push_back(pc);
  }
  slot_shift_ = bits_for(pcs_.size());
  time_shift_ = slot_shift_ + bits_for(grid.slots() - 1);
  const u32 block_bits = bits_for(grid.blocks.volume());
  if (time_shift_ + kFewestTimeBits + block_bits > 64) throw OverBudget(16);
  block_shift_ = std::min(64 - std::max(block_bits, 1U), time_shift_ + 32);

  shadows_.clear();
  start_visibility();
  orders_.clear();
  for (const u8 memory : {kSharedMemory, kBufferMemory}) orders_.emplace_back(grid, memory);
}

void RaceCheck::block_started(const Block& block) {
  if (block.seat >= clocks_.size()) clocks_.resize(block.seat + 1);
  clocks_[block.seat] = {};
  sightings_.resize(clocks_.size());
  sightings_[block.seat].clear();
  for (HappensBefore& order : orders_) order.start(block);
}

u32 RaceCheck::tick(const Block& block) {
  u32& now = clocks_[block.seat].now;
  if (now == low_mask(block_shift_ - time_shift_)) throw OverBudget(2);
  return ++now;
}

void RaceCheck::fenced(const Step& step) {
  const Sync& sync = step.sync();
  const u32 now = tick(step.block);
  clocks_[step.block.seat].last_fence = step.pc;
  note_flushes(step.block, sync);
  for (HappensBefore& order : orders_) order.fence(step, sync, now);
}

void RaceCheck::met(std::span<const Step> steps, Scope scope) {
  const Step& first = steps.front();
  const u32 now = tick(first.block);
  clocks_[first.block.seat].last_fence = scope == Scope::block ? kNone : first.pc;
  note_flushes(first.block, first.sync());
  for (HappensBefore& order : orders_) order.meet(steps, scope, now);
}

void RaceCheck::arrived(std::span<const Step> steps, bool fills) {
  const u32 now = tick(steps.front().block);
  for (HappensBefore& order : orders_) order.arrive(steps, fills, now);
}

Stamp RaceCheck::stamp_of(Record record) const {
  return {record >> block_shift_, static_cast<u32>((record & low_mask(time_shift_)) >> slot_shift_),
          static_cast<u32>((record & low_mask(block_shift_)) >> time_shift_)};
}

// The narrowest scope that holds both threads.
Scope RaceCheck::distance(Record a, Record b) const {
  const Stamp difference = stamp_of(a ^ b);
  if (difference.block != 0) return Scope::device;
  return difference.slot >= grid_->width ? Scope::block
         : difference.slot != 0          ? Scope::subgroup
                                         : Scope::thread;
}

RaceCheck::Shadow& RaceCheck::shadow_for(const AccessEvent& event, const Window& window,
                                         u32 bytes) {
  if (window.number >= shadows_.size()) shadows_.resize(window.number + 1);
  Shadow& shadow = shadows_[window.number];
  if (shadow.bytes == 0)
    shadow = {kLargestUnitBits, window.storage->size(), window.space == Space::shared};
  u64 all_bits = bytes | window.begin;
  event.step.lanes.for_each([&](u32 lane) { all_bits |= event.offsets[lane]; });
  if (const u32 bits = std::countr_zero(all_bits); bits < shadow.unit_bits) shadow.refine(bits);
  return shadow;
}

void RaceCheck::accessed(const AccessEvent& event) {
  const Step& step = event.step;
  const Window& window = step.block.windows[event.window];
  const Access& access = grid_->program->access_of(step.instruction());
  if (window.number == kNone) return;
  // Most accesses are reads of an input, and a write that changes one is a finding already.
  const bool is_input = window.buffer != kNone && grid_->buffers[window.buffer].role == Role::input;
  if (is_input && !event.wrote && !access.is_atomic) return;
  const u32 part_bytes =
      access.unused_parts == 0 ? event.bytes : bits_of(step.instruction().type) / 8;
  Shadow& shadow = shadow_for(event, window, part_bytes);
  const bool is_shared = window.space == Space::shared;
  Attempt attempt{event, orders_[is_shared ? 0 : 1], access, is_shared};
  const Record common = step.block.number << block_shift_ |
                        u64{clocks_[step.block.seat].now} << time_shift_ | numbers_[step.pc];
  // Of shared memory, only what the block has done since its last barrier can matter.
  if (is_shared && grid_->program->model != MemoryModel::vulkan) {
    const Record settled = u64{attempt.order.settled(step.block)} << time_shift_;
    attempt.first_open = std::max<Record>(step.block.number << block_shift_ | settled, 1);
    attempt.open_count = ((step.block.number + 1) << block_shift_) - attempt.first_open;
  }
  const u64 units = event.bytes >> shadow.unit_bits;
  const u32 part_shift = std::bit_width(part_bytes - 1) - shadow.unit_bits;
  step.lanes.for_each([&](u32 lane) {
    attempt.lane = lane;
    attempt.record = common | u64{step.slot(lane)} << slot_shift_;
    attempt.writes = event.wrote.has(lane);
    const u64 first = (window.begin + event.offsets[lane]) >> shadow.unit_bits;
    for (u64 unit = 0; unit < units; ++unit) {
      if ((access.unused_parts >> (unit >> part_shift) & 1) == 0)
        check_unit(attempt, shadow, first + unit);
    }
  });
  if (attempt.is_atomic(access)) follow_atomics(event, window);
}

void RaceCheck::follow_atomics(const AccessEvent& event, const Window& window) {
  const Step& step = event.step;
  const Sync& sync = grid_->program->access_of(step.instruction()).sync;
  const u32 now = sync.memory != 0 ? tick(step.block) : 0;
  note_flushes(step.block, sync);
  for (HappensBefore& order : orders_) {
    if (!order.follows_atomics()) continue;
    step.lanes.for_each([&](u32 lane) {
      const u64 location = event.location(lane);
      order.atomic(step, lane, location, window.space == Space::shared, event.wrote.has(lane), now);
    });
  }
}

inline void RaceCheck::check_unit(const Attempt& attempt, Shadow& shadow, u64 unit) {
  // Planes 0 to 3 have reads, plain and then atomic, and 4 to 7 have writes.
  constexpr u32 kWritePlanes = 0xf0;
  const u32 own = (attempt.writes ? 4 : 0) + (attempt.is_atomic(attempt.access) ? 2 : 0);
  bool last_is_unordered = false;
  for (u32 rest = shadow.planes_made & (attempt.writes ? 0xff : kWritePlanes | 1U << own);
       rest != 0; rest &= rest - 1) {
    const u32 plane = std::countr_zero(rest);
    const Record earlier = shadow.planes[plane][unit];
    const bool is_unordered = earlier - attempt.first_open < attempt.open_count &&
                              conflicts(attempt, earlier, plane >= 4);
    if (plane == own) last_is_unordered = is_unordered;
  }
  if (observes_earlier_writes(attempt)) {
    last_is_unordered = false;
    if (shadow.planes[own + 1]) shadow.planes[own + 1][unit] = 0;
  }
  remember(attempt, shadow, own, unit, last_is_unordered);
}

// An atomic update reads what the atomic writes before it left, so they precede all that follows
// it: the last block to count itself in may reset the counter. Vulkan's model promises no such
// order.
bool RaceCheck::observes_earlier_writes(const Attempt& attempt) const {
  return attempt.writes && attempt.event.step.instruction().op == Op::atomic &&
         grid_->program->model != MemoryModel::vulkan;
}

// An access that the new one is ordered after need not be kept: whatever races with it races with
// the new one too. Of two that are not, the one farther from the new one is kept.
inline void RaceCheck::remember(const Attempt& attempt, Shadow& shadow, u32 plane, u64 unit,
                                bool last_is_unordered) const {
  const Record record = attempt.record;
  const Record last = std::exchange(shadow.at(plane, unit), record);
  if (!last_is_unordered) return;
  Record& other = shadow.at(plane + 1, unit);
  const Step& step = attempt.event.step;
  const bool is_older = distance(other, record) != Scope::device &&
                        stamp_of(other).time < stamp_of(last).time &&
                        attempt.order.is_before(stamp_of(other), step.block, attempt.slot());
  const bool is_stale = distance(other, record) == Scope::device &&
                        distance(last, record) != Scope::device && shadow.is_shared;
  if (other == 0 || is_older || is_stale || distance(last, record) >= distance(other, record))
    other = last;
}

// Reports a race if there is one. Returns whether the two are unordered, which may be harmless.
bool RaceCheck::conflicts(const Attempt& attempt, Record earlier, bool was_write) {
  const Scope apart = distance(earlier, attempt.record);
  if (apart == Scope::thread) {
    if (was_write && attempt.writes) note_overwrite(attempt, earlier);
    return false;
  }
  // What another block left in the shadow of shared memory is about memory that is gone.
  if (apart == Scope::device && attempt.in_shared_memory) return false;
  const Step& step = attempt.event.step;
  const bool is_ordered = attempt.order.is_before(stamp_of(earlier), step.block, attempt.slot());
  if (!was_write && !attempt.writes) return !is_ordered;

  const Access& first = access_of(earlier);
  const Access& second = attempt.access;
  if (was_write && (is_ordered || second.sync.acquires)) note_sighting(attempt, earlier, apart);
  const bool are_atomic = attempt.is_atomic(first) && attempt.is_atomic(second);
  if (are_atomic && std::min(first.scope, second.scope) >= apart) return !is_ordered;
  if (!is_ordered) {
    report(attempt, earlier, was_write, are_atomic ? Fault::scope_too_narrow : Fault::unordered);
  } else if (!is_visible(attempt, earlier, was_write, apart)) {
    report(attempt, earlier, was_write, Fault::not_visible);
  }
  return !is_ordered;
}

}  // namespace lanewise::sim
