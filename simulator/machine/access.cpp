// Loads, stores and atomics.

#include <cmath>

#include "simulator/machine/definedness.hpp"
#include "simulator/machine/machine.hpp"

namespace lanewise::sim {
namespace {

constexpr std::size_t kFirstValue = 2;  // among the operands

u32 size_of(const Instruction& instruction) { return bits_of(instruction.type) / 8; }

u32 bytes_moved_by(const Instruction& instruction) {
  const std::size_t parts =
      instruction.op == Op::store ? instruction.in.size() - kFirstValue : instruction.out.size();
  return size_of(instruction) * static_cast<u32>(parts);
}

// The adder of NVIDIA's global memory passes a NaN of f64 on as it is.
u64 combined(const Instruction& combine, u64 old, u64 given, Space space) {
  if (combine.type == Scalar::f64 && combine.op == Op::add && space == Space::buffer) {
    for (const u64 bits : {given, old}) {
      if (std::isnan(to_double(Scalar::f64, bits))) return bits;
    }
  }
  return evaluate(combine, old, given, 0);
}

}  // namespace

void Machine::access(RegisterFile& registers, const Step& step) {
  const Instruction& instruction = step.instruction();
  const Access& access = program_.access_of(instruction);
  if (load_constant(registers, step)) return;
  const Register base = instruction.in[0];
  const u32* const indices = registers.row(instruction.in[1]);
  for (u32 lane = 0; lane < grid_.width; ++lane) {
    offsets_[lane] = access.offset + indices[lane] * access.stride;
  }
  if (base.row() != 0 || access.count != 0) {
    step.lanes.for_each([&](u32 lane) {
      const u64 start = offset_in(access, registers.get(base, lane), indices[lane]);
      offsets_[lane] = start + (is_stray(access, start) ? 0 : access.offset);
    });
  }
  usage_.work += 24 * u64{step.lanes.count()};

  // A lane whose address is undefined has been reported, and touches nothing.
  const Lanes lost = (registers.tainted(base) | registers.tainted(instruction.in[1])) & step.lanes;
  if (lost) {
    for (const int operand : {0, 1}) check_defined(step, instruction.in[operand], Use::address);
    for (const Register out : instruction.out) registers.fill(out, lost, 0);
  }
  Lanes rest = step.lanes - lost;
  if (access.region != kNone) {
    if (rest)
      access_window(registers, {grid_, step.block, step.subgroup, step.pc, rest}, access.region);
    return;
  }
  while (rest) {
    const auto [window, offset] = step.block.locate(offsets_[rest.first()]);
    const u64 start = offsets_[rest.first()] - offset;
    const u64 size = window == kNone ? 0 : step.block.windows[window].size;
    const Lanes alike = rest.where([&](u32 lane) { return offsets_[lane] - start < size; }) |
                        Lanes::only(rest.first());
    alike.for_each([&](u32 lane) { offsets_[lane] -= start; });
    access_window(registers, {grid_, step.block, step.subgroup, step.pc, alike}, window);
    rest -= alike;
  }
}

// A launch's parameters are read often, and are the same for every lane.
bool Machine::load_constant(RegisterFile& registers, const Step& step) const {
  const Instruction& load = step.instruction();
  const Access& access = program_.access_of(load);
  if (load.op != Op::load || access.region == kNone || load.in[0].row() != 0 ||
      load.in[1].row() != 0)
    return false;
  const Window& memory = step.block.windows[access.region];
  if (memory.space != Space::constant || memory.storage->undefined() != nullptr ||
      access.offset > memory.size || access.offset + bytes_moved_by(load) > memory.size) {
    return false;
  }
  const std::byte* data = memory.storage->data() + memory.begin + access.offset;
  for (const Register out : load.out) {
    registers.fill(out, step.lanes, read_number(data, size_of(load)));
    data += size_of(load);
  }
  return true;
}

void Machine::access_window(RegisterFile& registers, const Step& step, u32 window) {
  const Instruction& instruction = step.instruction();
  const Access& access = program_.access_of(instruction);
  const u32 bytes = bytes_moved_by(instruction);
  const Step inside{grid_, step.block, step.subgroup, step.pc,
                    drop_strays(registers, step, window, bytes)};
  if (!inside.lanes) return;

  const Window& memory = step.block.windows[window];
  AccessEvent event{inside, window, offsets_, bytes};
  if (instruction.op == Op::load) {
    load(registers, inside, window);
  } else if (instruction.op == Op::store) {
    event.wrote = inside.lanes;
    event.changed = store(registers, inside, window);
  } else {
    update(registers, inside, event);
  }
  if (memory.space == Space::local || memory.space == Space::constant) {
    if (reports_steps_) tell(&Observer::accessed, event);
    return;
  }
  if (event.changed) ++changes_;
  if (access.is_atomic) usage_.has_polled = true;
  if (access.may_poll && instruction.op != Op::store) {
    ++polls_;
  }
  tell(&Observer::accessed, event);
}

// Returns the lanes that are in bounds.
Lanes Machine::drop_strays(RegisterFile& registers, const Step& step, u32 window, u32 bytes) {
  const Instruction& instruction = step.instruction();
  const Window* memory = window == kNone ? nullptr : &step.block.windows[window];
  const bool is_open = memory != nullptr && memory->size >= bytes &&
                       (instruction.op == Op::load || memory->space != Space::constant);
  const u64 last = is_open ? memory->size - bytes : 0;
  const u64 odd_bits = program_.access_of(instruction).alignment - 1;
  const Lanes strays = step.lanes.where([&](u32 lane) {
    return !is_open || offsets_[lane] > last || (offsets_[lane] & odd_bits) != 0;
  });
  if (!strays) return step.lanes;

  for (const Register out : instruction.out) registers.fill(out, strays, 0);
  const bool is_bound =
      program_.access_of(instruction).region != kNone && memory->space == Space::buffer;
  if (!options_.robust_buffers || !is_bound) {
    strays.for_each([&](u32 lane) {
      tell(&Observer::strayed, StrayEvent{step, lane, window, offsets_[lane], bytes,
                                          is_open && offsets_[lane] <= last});
    });
  }
  return step.lanes - strays;
}

// In the window's storage.
u64 Machine::place_of(const Step& step, const Window& window, u32 lane) const {
  return offsets_[lane] +
         (window.space == Space::local ? step.slot(lane) * window.size : window.begin);
}

// Of the value that starts `skipped` bytes into a lane's access.
Taint Machine::taint_at(const Step& step, u32 window, u32 lane, u32 skipped) const {
  const Window& memory = step.block.windows[window];
  const std::byte* const undefined = memory.storage->undefined();
  const u64 place = place_of(step, memory, lane) + skipped;
  const u64 bits =
      undefined == nullptr ? 0 : read_number(undefined + place, size_of(step.instruction()));
  if (bits == 0) return {};
  const Storage::Stored* stored = memory.storage->stored_at(place + std::countr_zero(bits) / 8);
  return {bits, stored != nullptr ? stored->origin
                                  : Origin{step.actor(lane), offsets_[lane] + skipped, window}};
}

void Machine::load(RegisterFile& registers, const Step& step, u32 window) const {
  const Window memory = step.block.windows[window];
  const std::byte* const data = memory.storage->data();
  const std::byte* const undefined = memory.storage->undefined();
  const u32 size = size_of(step.instruction());
  u32 skipped = 0;
  for (const Register out : step.instruction().out) {
    u64 any_undefined = 0;
    step.lanes.for_each([&](u32 lane) {
      const u64 place = place_of(step, memory, lane) + skipped;
      registers.set(out, lane, read_number(data + place, size));
      if (undefined != nullptr) any_undefined |= read_number(undefined + place, size);
    });
    registers.define(out, step.lanes);
    if (any_undefined != 0) {
      step.lanes.for_each(
          [&](u32 lane) { registers.set_taint(out, lane, taint_at(step, window, lane, skipped)); });
    }
    skipped += size;
  }
}

// Returns the lanes that changed a byte. A warp's lanes store in order, so the last one wins.
Lanes Machine::store(RegisterFile& registers, const Step& step, u32 window) const {
  const Window memory = step.block.windows[window];
  std::byte* const data = memory.storage->data();
  const u32 size = size_of(step.instruction());
  const u64 mask = mask_of(step.instruction().type);
  Lanes changed;
  u32 skipped = 0;
  for (const Register value : std::span(step.instruction().in).subspan(kFirstValue)) {
    std::byte* const undefined = memory.storage->undefined();
    changed |= step.lanes.where([&](u32 lane) {
      const u64 place = place_of(step, memory, lane) + skipped;
      const u64 bits = registers.get(value, lane) & mask;
      u64 differences = read_number(data + place, size) ^ bits;
      write_number(data + place, size, bits);
      if (undefined != nullptr) {
        differences |= read_number(undefined + place, size);
        write_number(undefined + place, size, 0);
      }
      return differences != 0;
    });
    (registers.tainted(value) & step.lanes).for_each([&](u32 lane) {
      const Taint taint = registers.taint(value, lane);
      memory.storage->taint(place_of(step, memory, lane) + skipped, size, taint.bits,
                            {taint.origin, step.actor(lane)});
    });
    skipped += size;
  }
  return changed;
}

void Machine::update(RegisterFile& registers, const Step& step, AccessEvent& event) const {
  const Instruction& atomic = step.instruction();
  const Window& memory = step.block.windows[event.window];
  const u32 size = size_of(atomic);
  const Instruction combine{.op = atomic.combine,
                            .type = atomic.type,
                            .flushes = atomic.flushes && memory.space == Space::buffer};
  const auto operand = [&](std::size_t index, u32 lane) {
    return Operand{registers.get(atomic.in[index], lane) & mask_of(atomic.type),
                   registers.taint(atomic.in[index], lane)};
  };
  step.lanes.for_each([&](u32 lane) {
    const u64 place = place_of(step, memory, lane);
    const Operand old{read_number(memory.storage->data() + place, size),
                      taint_at(step, event.window, lane, 0)};
    Operand made = operand(kFirstValue, lane);
    const bool compares = atomic.in.size() > kFirstValue + 1;
    const bool writes = !compares || old.value == operand(kFirstValue + 1, lane).value;
    if (atomic.combine != Op::copy) {
      made = {combined(combine, old.value, made.value, memory.space),
              taint_of(combine.op, combine, {old, made})};
    }
    if (writes) {
      event.wrote |= Lanes::only(lane);
      if (made.value != old.value) event.changed |= Lanes::only(lane);
      memory.storage->write(place, std::as_bytes(std::span(&made.value, 1)).first(size));
      if (made.taint.bits != 0)
        memory.storage->taint(place, size, made.taint.bits, {made.taint.origin, step.actor(lane)});
    }
    registers.set(atomic.out[0], lane, old.value);
    registers.set_taint(atomic.out[0], lane, old.taint);
  });
}

}  // namespace lanewise::sim
