// A computation that meets undefined bits, or makes some.

#include "simulator/machine/definedness.hpp"

namespace lanewise::sim {
namespace {

Taint taint_in(const RegisterFile& registers, const Step& step, u32 lane) {
  const Instruction& instruction = step.instruction();
  std::array<Operand, 3> in{};
  for (std::size_t i = 0; i < instruction.in.size(); ++i)
    in[i] = {registers.get(instruction.in[i], lane), registers.taint(instruction.in[i], lane)};
  if (instruction.op == Op::undefined_if && in[1].taint.bits != 0)
    return {mask_of(instruction.type), in[1].taint.origin};
  if (instruction.op == Op::undefined_if && in[1].value != 0)
    return {mask_of(instruction.type), {step.actor(lane), in[2].value}};
  return taint_of(instruction.op, instruction, in);
}

// Whether one undefined bit of an operand makes all of the result undefined.
bool mixes_all_bits(const Instruction& instruction) {
  const Op op = instruction.op;
  return is_float(instruction.type) && op != Op::bit_and && op != Op::bit_or && op != Op::bit_xor &&
         op != Op::copy && op != Op::select && op != Op::compare && op != Op::undefined_if &&
         op != Op::shift_left && op != Op::shift_right;
}

void pass_taints_on(RegisterFile& registers, const Step& step, Lanes tainted) {
  const Instruction& instruction = step.instruction();
  const auto give = [&](u32 lane, Taint taint) {
    if (taint.origin.first_use == kNone && instruction.op != Op::copy) {
      taint.origin.first_use = step.pc;
    }
    registers.set_taint(instruction.out[0], lane, taint);
  };
  if (!mixes_all_bits(instruction))
    return tainted.for_each([&](u32 lane) { give(lane, taint_in(registers, step, lane)); });

  const u64 bits = mask_of(instruction.type);
  for (const Register operand : instruction.in) {
    const Lanes from_here = registers.tainted(operand) & tainted;
    from_here.for_each([&](u32 lane) {
      give(lane, {bits, registers.taint(operand, lane).origin});
    });
    tainted -= from_here;
  }
}

}  // namespace

void compute_slowly(RegisterFile& registers, const Step& step, const VectorStep& vector) {
  const Instruction& instruction = step.instruction();
  const Registers& in = instruction.in;
  const Register out = instruction.out[0];

  Lanes tainted;
  if (instruction.op == Op::undefined_if) {
    tainted = registers.tainted(in[0]) | registers.tainted(in[1]) |
              lanes_with(registers.row(in[1]), vector.code.lanes);
  } else if (instruction.op == Op::select) {
    const Lanes takes_first = lanes_with(registers.row(in[0]), vector.code.lanes);
    tainted = registers.tainted(in[0]) | (registers.tainted(in[1]) & takes_first) |
              (registers.tainted(in[2]) - takes_first);
  } else {
    for (const Register operand : in) tainted |= registers.tainted(operand);
  }
  tainted = tainted & step.lanes;
  if (tainted) pass_taints_on(registers, step, tainted);
  registers.define(out, step.lanes - tainted);

  if (vector.run_on(registers.row({}), step.lanes)) return;
  step.lanes.for_each([&](u32 lane) { registers.set(out, lane, registers.get(in[0], lane)); });
}

}  // namespace lanewise::sim
