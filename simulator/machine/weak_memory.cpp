#include "simulator/machine/weak_memory.hpp"

#include <utility>

#include "simulator/machine/machine.hpp"

namespace lanewise::sim {
namespace {

// The window and the offset of a lane's access, unless it strays or its address is undefined.
std::optional<std::pair<u32, u64>> place_of_lane(const Step& step, const AccessStep& how) {
  const RegisterFile& registers = step.subgroup.registers;
  const Registers& in = step.instruction().in;
  const Access& access = *how.access;
  const u32 lane = step.lanes.first();
  const u64 start = offset_in(access, registers.get(in[0], lane), registers.row(in[1])[lane]);
  if (is_stray(access, start) || (registers.tainted(in[0]) | registers.tainted(in[1])).has(lane))
    return std::nullopt;
  std::pair place(access.region, start + access.offset);
  if (access.region == kNone) place = step.block.locate(place.second);
  if (place.first == kNone) return std::nullopt;
  const u64 size = step.block.window(place.first).size;
  return place.second < size && how.bytes <= size - place.second ? std::optional(place)
                                                                 : std::nullopt;
}

}  // namespace

void Machine::access_weakly(RegisterFile& registers, const Step& step) {
  const AccessStep& how = executable_.access_steps[step.pc];
  if (!how.access->is_atomic) return access(registers, step);

  WeakMemory* const memory = conditions_.weak_memory;
  const u32 count = std::exchange(lane_count_, 1);
  for (Lanes rest = step.lanes; rest;) {
    const Step one =
        step.with(Lanes::only(conditions_.reverses_atomics ? rest.end() - 1 : rest.first()));
    rest -= one.lanes;
    const auto place = memory != nullptr ? place_of_lane(one, how) : std::nullopt;
    if (place) memory->before(one, how, place->first, place->second);
    access(registers, one);
    if (place) memory->after(registers, one, how);
  }
  lane_count_ = count;
}

}  // namespace lanewise::sim
