// Atomic updates. The lanes of one take their turns in order.

#include <cmath>

#include "simulator/machine/definedness.hpp"
#include "simulator/machine/machine.hpp"

namespace lanewise::sim {
namespace {

// What an atomic makes of the old value and the given one.
class Combination {
 public:
  Combination(const Instruction& atomic, Space space)
      : combine_{.op = atomic.combine,
                 .type = atomic.type,
                 .flushes = atomic.flushes && space == Space::buffer},
        in_buffer_(space == Space::buffer) {}

  [[nodiscard]] const Instruction& instruction() const { return combine_; }

  u64 operator()(u64 old, u64 given) const {
    if (combine_.op == Op::copy) return given;
    if (combine_.op != Op::add) return evaluate(combine_, old, given, 0);
    if (!is_float(combine_.type)) return (old + given) & mask_of(combine_.type);
    if (combine_.type == Scalar::f32) {
      const auto a = std::bit_cast<float>(static_cast<u32>(old));
      const auto b = std::bit_cast<float>(static_cast<u32>(given));
      if (std::isnormal(a) && std::isnormal(b) && std::isnormal(a + b))
        return std::bit_cast<u32>(a + b);
    }
    // The adder of NVIDIA's global memory passes a NaN of f64 on as it is.
    for (const u64 bits : {given, old}) {
      if (combine_.type == Scalar::f64 && in_buffer_ && std::isnan(to_double(Scalar::f64, bits)))
        return bits;
    }
    return evaluate(combine_, old, given, 0);
  }

 private:
  Instruction combine_;
  bool in_buffer_;
};

// One bit for atomics that commute with each other, or two for one that does not even with itself.
u64 kind_of(const Instruction& atomic) {
  const Op op = atomic.combine == Op::subtract ? Op::add : atomic.combine;
  const bool orders = op == Op::minimum || op == Op::maximum;
  const bool commutes = op == Op::add || orders || (op >= Op::bit_and && op <= Op::bit_xor);
  if (!commutes || is_float(atomic.type)) return 3;
  return u64{1} << (2 * static_cast<u32>(op) + (orders && is_signed(atomic.type) ? 1 : 0));
}

// The commonest of all, as in a histogram.
Lanes add_words(std::byte* lowest, const Places& places, Lanes lanes, const u32* given, u32* old) {
  return lanes.where([&](u32 lane) {
    const u32 added = given[lane];
    const auto found = static_cast<u32>(read_number(lowest + places.deltas[lane], sizeof(u32)));
    write_number(lowest + places.deltas[lane], sizeof(u32), found + added);
    old[lane] = found;
    return added != 0;
  });
}

}  // namespace

void apply_updates(std::span<const DeferredUpdate> updates) {
  while (!updates.empty()) {
    const Instruction& atomic = *updates[0].atomic;
    const Combination combine(atomic, Space::buffer);
    const u32 size = bits_of(atomic.type) / 8;
    for (; !updates.empty() && updates[0].atomic == &atomic; updates = updates.subspan(1))
      write_number(updates[0].place, size,
                   combine(read_number(updates[0].place, size), updates[0].given));
  }
}

[[gnu::noinline]] void Machine::update(RegisterFile& registers, AccessEvent& event,
                                       const Target& target) {
  const Instruction& atomic = event.step.instruction();
  const Lanes lanes = event.step.lanes;
  const bool in_buffer = event.memory.space == Space::buffer;
  if (event.how.is_blind) usage_.blind_atomics.at(in_buffer ? 1 : 0) |= kind_of(atomic);

  const Register given = atomic.in[kFirstValue];
  const bool is_plain =
      !event.how.compares && !(registers.tainted(given) & lanes) && !(is_partial_ && in_buffer) &&
      (is_surely_defined(event, target) ||
       !lanes.where([&](u32 lane) { return taint_at(event, target, lane, 0).bits != 0; }));
  if (in_buffer && !(is_plain && event.how.is_blind)) require_order();
  if (!is_plain) return update_with_taints(registers, event, target);

  event.wrote = lanes;
  std::byte* const lowest = target.storage.data() + target.lowest;
  const u64 mask = mask_of(atomic.type);
  if (in_buffer && conditions_.side_by_side != nullptr) {
    constexpr std::size_t kMostDeferred = 1 << 20;
    std::vector<DeferredUpdate>& updates = conditions_.side_by_side->updates;
    if (updates.size() > kMostDeferred) require_order();
    lanes.for_each([&](u32 lane) {
      updates.push_back(
          {lowest + target.places.deltas[lane], registers.get(given, lane) & mask, &atomic});
    });
  } else if (atomic.combine == Op::add && event.how.size == sizeof(u32) && !is_float(atomic.type)) {
    event.changed =
        add_words(lowest, target.places, lanes, registers.row(given), registers.row(atomic.out[0]));
  } else {
    const Combination combine(atomic, event.memory.space);
    event.changed = lanes.where([&](u32 lane) {
      std::byte* const place = lowest + target.places.deltas[lane];
      const u64 old = read_number(place, event.how.size);
      const u64 made = combine(old, registers.get(given, lane) & mask);
      write_number(place, event.how.size, made);
      registers.set(atomic.out[0], lane, old);
      return made != old;
    });
  }
  registers.define(atomic.out[0], lanes);
}

void Machine::update_with_taints(RegisterFile& registers, AccessEvent& event,
                                 const Target& target) {
  const Instruction& atomic = event.step.instruction();
  const Combination combine(atomic, event.memory.space);
  const u32 size = event.how.size;
  const auto operand = [&](std::size_t index, u32 lane) {
    return Operand{registers.get(atomic.in[index], lane) & mask_of(atomic.type),
                   registers.taint(atomic.in[index], lane)};
  };
  event.step.lanes.for_each([&](u32 lane) {
    const u64 place = target.of(lane);
    const Operand old{read_number(target.storage.data() + place, size),
                      taint_at(event, target, lane, 0)};
    Operand made = operand(kFirstValue, lane);
    if (atomic.combine != Op::copy) {
      made = {combine(old.value, made.value),
              taint_of(atomic.combine, combine.instruction(), {old, made})};
      if (made.taint.origin.first_use == kNone) made.taint.origin.first_use = event.step.pc;
    }
    const Operand expected = event.how.compares ? operand(kFirstValue + 1, lane) : old;
    const auto is_unknown = [](const Operand& value) {
      return value.taint.bits != 0 && value.taint.origin.is_unknown();
    };
    if (is_unknown(old) || is_unknown(expected)) made.taint = {mask_of(atomic.type)};
    if (old.value == expected.value || is_unknown(made)) {
      event.wrote |= Lanes::only(lane);
      if (made.value != old.value) event.changed |= Lanes::only(lane);
      write_number(target.storage.data() + place, size, made.value);
      write_number(target.storage.undefined() + place, size, 0);
      if (made.taint.bits != 0) leave_taint(event, target, lane, 0, made.taint);
    }
    registers.set(atomic.out[0], lane, old.value);
    registers.set_taint(atomic.out[0], lane, old.taint);
  });
}

}  // namespace lanewise::sim
