// Loads and stores, and where any access lies.

#include "simulator/machine/machine.hpp"

namespace lanewise::sim {

// Most of a run's time goes here, and much of that would go to calls.
[[gnu::flatten]] void Machine::access(RegisterFile& registers, const Step& step) {
  const AccessStep& how = executable_.access_steps[step.pc];
  if (how.is_uniform && load_constant(registers, step, how)) return;
  usage_.work += 24 * u64{lane_count_};

  // Nearly always the lanes lie close together and within one window, and are taken all at once.
  const Access& access = *how.access;
  const u8* const tainted = registers.any_tainted();
  const Addressing addressing{how.base.row() == 0 ? nullptr : registers.row(how.base),
                              how.index.row() == 0 ? nullptr : registers.row(how.index),
                              access.stride, access.count, how.bytes};
  Places& places = places_[how.number % places_.size()];
  if ((tainted[how.base.row()] | tainted[how.index.row()]) != 0 ||
      (how.base.row() != 0 && !how.base.is_wide()) ||
      !unit_.find_places(addressing, bits_of(step.lanes), row_lanes_, places)) [[unlikely]]
    return access_lane_by_lane(registers, step, how);

  u32 window = access.region;
  places.lowest += access.offset;
  if (window == kNone) std::tie(window, places.lowest) = step.block.locate(places.lowest);
  const Window* const memory = window == kNone ? nullptr : &step.block.window(window);
  if (memory == nullptr || places.lowest > memory->size ||
      u64{places.reach} + how.bytes > memory->size - places.lowest ||
      ((places.lowest | places.delta_bits) & (access.alignment - 1)) != 0 ||
      (how.op != Op::load && memory->space == Space::constant)) [[unlikely]]
    return access_lane_by_lane(registers, step, how);
  AccessEvent event{step, how, window, *memory, places};
  access_window(registers, event);
}

// A launch's parameters are read often, and are the same for every lane.
bool Machine::load_constant(RegisterFile& registers, const Step& step, const AccessStep& how) {
  const Access& access = *how.access;
  if (how.op != Op::load || access.region == kNone) return false;
  const Window& memory = step.block.windows[access.region];
  if (memory.space != Space::constant || memory.is_allocation() ||
      memory.storage->defined_below() < memory.size || access.offset > memory.size ||
      access.offset + how.bytes > memory.size) {
    return false;
  }
  const std::byte* data = memory.storage->data() + memory.begin + access.offset;
  for (const Register out : how.out) {
    if (lane_count_ == row_lanes_ && !out.is_wide()) {
      std::fill_n(registers.row(out), row_lanes_, static_cast<u32>(read_number(data, how.size)));
      registers.define(out, step.lanes);
    } else {
      registers.fill(out, step.lanes, read_number(data, how.size));
    }
    data += how.size;
  }
  return true;
}

[[gnu::noinline]] void Machine::access_lane_by_lane(RegisterFile& registers, const Step& step,
                                                    const AccessStep& how) {
  const Instruction& instruction = step.instruction();
  const Access& access = *how.access;
  PerLane<u64> offsets{};
  step.lanes.for_each([&](u32 lane) {
    const u64 start = offset_in(access, registers.get(instruction.in[0], lane),
                                registers.row(instruction.in[1])[lane]);
    offsets[lane] = start + (is_stray(access, start) ? 0 : access.offset);
  });

  // A lane whose address is undefined has been reported, and touches nothing.
  const Lanes lost =
      (registers.tainted(instruction.in[0]) | registers.tainted(instruction.in[1])) & step.lanes;
  if (lost) {
    for (const int operand : {0, 1}) check_defined(step, instruction.in[operand], Use::address);
    for (const Register out : instruction.out) registers.fill(out, lost, 0);
  }
  for (Lanes rest = step.lanes - lost; rest;) {
    u32 window = access.region;
    Lanes alike = rest;
    if (window == kNone) {
      u64 offset = 0;
      std::tie(window, offset) = step.block.locate(offsets[rest.first()]);
      const u64 start = offsets[rest.first()] - offset;
      const u64 size = window == kNone ? 0 : step.block.window(window).size;
      alike = rest.where([&](u32 lane) { return offsets[lane] - start < size; }) |
              Lanes::only(rest.first());
      alike.for_each([&](u32 lane) { offsets[lane] -= start; });
    }
    rest -= alike;
    access_offsets(registers, step.with(alike), how, window, offsets);
  }
}

void Machine::access_offsets(RegisterFile& registers, const Step& step, const AccessStep& how,
                             u32 window, const PerLane<u64>& offsets) {
  for (Lanes rest = drop_strays(registers, step, how, window, offsets); rest;) {
    const Step near = take_stretch(step, rest, offsets, how.bytes, places_[0]);
    AccessEvent event{near, how, window, step.block.window(window), places_[0]};
    access_window(registers, event);
  }
}

// Takes out of `rest` the lanes that lie close to its first, and finds their places.
Step Machine::take_stretch(const Step& step, Lanes& rest, const PerLane<u64>& offsets, u32 bytes,
                           Places& places) {
  const u64 stretch = offsets[rest.first()] / Places::kMostReach;
  const Lanes near =
      rest.where([&](u32 lane) { return offsets[lane] / Places::kMostReach == stretch; });
  rest -= near;
  unit_.find_places({.bases = reinterpret_cast<const u32*>(offsets.data()), .bytes = bytes},
                    bits_of(near), row_lanes_, places);
  return step.with(near);
}

// Returns the lanes that are in bounds.
Lanes Machine::drop_strays(RegisterFile& registers, const Step& step, const AccessStep& how,
                           u32 window, const PerLane<u64>& offsets) {
  const Window* memory = window == kNone ? nullptr : &step.block.window(window);
  const bool is_open = memory != nullptr && memory->size >= how.bytes &&
                       (how.op == Op::load || memory->space != Space::constant);
  const u64 last = is_open ? memory->size - how.bytes : 0;
  const u64 odd_bits = how.access->alignment - 1;
  const Lanes strays = step.lanes.where([&](u32 lane) {
    return !is_open || offsets[lane] > last || (offsets[lane] & odd_bits) != 0;
  });
  if (!strays) return step.lanes;

  for (const Register out : step.instruction().out) registers.fill(out, strays, 0);
  const bool is_bound = how.access->is_bound || (memory != nullptr && how.access->region != kNone &&
                                                 memory->space == Space::buffer);
  if (!(conditions_.robust_buffers && is_bound) && !how.access->is_texel) {
    strays.for_each([&](u32 lane) {
      tell(&Observer::strayed, StrayEvent{step, lane, window, offsets[lane], how.bytes,
                                          is_open && offsets[lane] <= last});
    });
  }
  return step.lanes - strays;
}

// Each thread has a part of its own in the storage of a local window.
Machine::Target Machine::target_of(const AccessEvent& event) {
  const Window& memory = event.memory;
  if (memory.space != Space::local) [[likely]]
    return {*memory.storage, memory.begin + event.places.lowest, event.places};
  const auto size = static_cast<u32>(memory.size);
  local_places_ = {.reach = event.places.reach + (event.step.lanes.end() - 1) * size};
  event.step.lanes.for_each(
      [&](u32 lane) { local_places_.deltas[lane] = event.places.deltas[lane] + lane * size; });
  return {*memory.storage, u64{event.step.slot(0)} * size + event.places.lowest, local_places_};
}

void Machine::prepare_pages(const AccessEvent& event, const Target& target) {
  const bool writes = event.how.op != Op::load;
  if (!writes && target.storage.is_prepared()) return;
  if (writes && !event.memory.is_allocation()) require_order();
  usage_.has_stored |= writes;
  const auto prepare = [&](u64 begin, u64 end) {
    writes ? conditions_.journal.before_writing(event.memory, begin, end)
           : target.storage.prepare(begin, end);
  };
  if (target.places.reach < Storage::kPageBytes && !target.storage.is_borrowed())
    return prepare(target.lowest, target.end(event.how));
  event.for_each_extent(target.lowest, prepare);
}

void Machine::access_window(RegisterFile& registers, AccessEvent& event) {
  const AccessStep& how = event.how;
  const Space space = event.memory.space;
  const Target target = target_of(event);
  if (space == Space::buffer || space == Space::constant) prepare_pages(event, target);
  if (how.op == Op::load) {
    load(registers, event, target);
  } else if (how.op == Op::store) {
    event.wrote = event.step.lanes;
    event.changed = store(registers, event, target);
  } else {
    update(registers, event, target);
  }

  if (event.memory.number == kNone) {
    if (!reports_steps_) return;
    for (Observer* observer : observers_) {
      if (observer->wants_steps()) observer->accessed(event);
    }
    return;
  }
  note_progress(event);
  for (Observer* observer : access_observers_) observer->accessed(event);
}

void Machine::note_progress(const AccessEvent& event) {
  const AccessStep& how = event.how;
  if (event.changed) ++changes_;
  // Whether a deferred atomic changes anything is not known, and must not change the schedule.
  if (event.changed || (how.is_blind && event.memory.space == Space::buffer)) ++activity_;
  if (!how.access->may_poll || how.is_blind) return;
  usage_.has_polled |= how.access->is_atomic;
  if (how.op != Op::store) ++polls_;
}

// False may only mean that it would take too long to tell.
bool Machine::is_surely_defined(const AccessEvent& event, const Target& target) {
  constexpr u64 kWorthScanning = 512;
  const u64 end = target.end(event.how);
  if (end <= target.storage.defined_below()) [[likely]]
    return true;
  if (event.memory.space == Space::shared) {
    target.storage.find_defined();
    if (end <= target.storage.defined_below()) return true;
  }
  // The gaps of a buffer may be another core's.
  const u64 size = end - target.lowest;
  return size <= kWorthScanning &&
         (event.memory.space != Space::buffer || target.places.has_no_gaps) &&
         first_nonzero(target.storage.undefined() + target.lowest, size) == size;
}

// Of the value that starts `skipped` bytes into a lane's access.
[[gnu::noinline]] Taint Machine::taint_at(const AccessEvent& event, const Target& target, u32 lane,
                                          u32 skipped) const {
  // What the blocks that never run would have done to it by now cannot be known.
  if (is_partial_ && event.how.access->is_atomic && event.memory.space == Space::buffer)
    return {mask_of(event.step.instruction().type)};
  const u64 place = target.of(lane) + skipped;
  const u64 bits = read_number(target.storage.undefined() + place, event.how.size);
  if (bits == 0) return {};
  const Storage::Stored* stored = target.storage.stored_at(place + std::countr_zero(bits) / 8);
  return {bits, stored != nullptr
                    ? stored->origin
                    : Origin{event.step.actor(lane), event.offset(lane) + skipped, event.window}};
}

[[gnu::noinline]] void Machine::leave_taint(const AccessEvent& event, const Target& target,
                                            u32 lane, u32 skipped, const Taint& taint) const {
  Storage::Stored stored{taint.origin, event.step.actor(lane)};
  if (event.memory.space == Space::buffer) {
    require_order();
    if (!taint.origin.is_unknown())
      stored.launches = {taint.origin.maker.grid->shared_from_this(), grid_.shared_from_this()};
  }
  target.storage.taint(target.of(lane) + skipped, event.how.size, taint.bits, stored);
}

void Machine::load(RegisterFile& registers, const AccessEvent& event, const Target& target) {
  const Lanes lanes = event.step.lanes;
  const u32 size = event.how.size;
  const bool may_be_unknown = is_partial_ && event.how.access->is_atomic;
  const bool is_defined = is_surely_defined(event, target) && !may_be_unknown;
  u64 place = target.lowest;
  for (const Register out : event.how.out) {
    unit_.gather[std::countr_zero(size)](target.storage.data() + place,
                                         target.storage.size() - place, target.places,
                                         bits_of(lanes), row_lanes_, registers.row(out));
    if (registers.any_tainted()[out.row()] != 0) registers.define(out, lanes);
    if (!is_defined) {
      const std::byte* const undefined = target.storage.undefined() + place;
      u64 any_undefined = may_be_unknown ? 1 : 0;
      lanes.for_each([&](u32 lane) {
        any_undefined |= read_number(undefined + target.places.deltas[lane], size);
      });
      const auto skipped = static_cast<u32>(place - target.lowest);
      (any_undefined != 0 ? lanes : Lanes()).for_each([&](u32 lane) {
        registers.set_taint(out, lane, taint_at(event, target, lane, skipped));
      });
    }
    place += size;
  }
}

// Returns the lanes that changed a byte.
Lanes Machine::store(RegisterFile& registers, const AccessEvent& event, const Target& target) {
  const Lanes lanes = event.step.lanes;
  const u32 size = event.how.size;
  Lanes changed;
  Lanes unknown;
  u32 skipped = 0;
  const auto scatter = [&](std::byte* bytes, Register value) {
    const LaneBits bits =
        unit_.scatter[std::countr_zero(size)](bytes + target.lowest + skipped, target.places,
                                              bits_of(lanes), row_lanes_, registers.row(value));
    changed |= {bits[0], bits[1]};
  };
  for (const Register value : event.how.values) {
    scatter(target.storage.data(), value);
    if (target.end(event.how) > target.storage.defined_below())
      scatter(target.storage.undefined(), {});
    (registers.tainted(value) & lanes).for_each([&](u32 lane) {
      const Taint taint = registers.taint(value, lane);
      if (taint.origin.is_unknown()) unknown |= Lanes::only(lane);
      leave_taint(event, target, lane, skipped, taint);
    });
    skipped += size;
  }
  return changed - unknown;
}

}  // namespace lanewise::sim
