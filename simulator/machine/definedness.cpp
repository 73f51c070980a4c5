#include "simulator/machine/definedness.hpp"

#include <bit>

namespace lanewise::sim {
namespace {

constexpr u64 kAllBits = ~u64{0};

// A carry can take an undefined bit to any above it.
u64 and_above(u64 bits) { return bits | -bits; }

// The bits of `a` x `b` that the undefined bits of `a` can reach.
u64 through_product(const Operand& a, const Operand& b) {
  const u64 may_be_set = b.value | b.taint.bits;
  if (may_be_set == 0) return 0;
  const u64 shifted = a.taint.bits << std::countr_zero(may_be_set);
  return std::has_single_bit(may_be_set) ? shifted : and_above(shifted);
}

// An order is known if it is the same for the least and the greatest that each side could be.
u64 through_comparison(const Instruction& instruction, const Operand& a, const Operand& b) {
  if (is_float(instruction.type)) return 1;
  const u64 flip = is_signed(instruction.type) ? sign_bit_of(instruction.type) : 0;
  const auto least = [&](const Operand& x) { return (x.value ^ flip) & ~x.taint.bits; };
  const auto greatest = [&](const Operand& x) { return (x.value ^ flip) | x.taint.bits; };
  const bool surely_differ = ((a.value ^ b.value) & ~(a.taint.bits | b.taint.bits)) != 0;
  const Outcomes possible = (least(a) < greatest(b) ? kLess : Outcomes{}) |
                            (greatest(a) > least(b) ? kGreater : Outcomes{}) |
                            (surely_differ ? Outcomes{} : kEqual);
  const Outcomes counted = possible & instruction.get<Outcomes>();
  return !counted || counted == possible ? 0 : 1;
}

u64 undefined_bits(Op op, const Instruction& instruction, const std::array<Operand, 3>& in) {
  const auto& [a, b, c] = in;
  const u64 x = a.taint.bits;
  const u64 y = b.taint.bits;
  const bool is_plain_integer = !is_float(instruction.type) && !instruction.saturates;
  switch (op) {
    case Op::copy:
    case Op::undefined_if: return x;
    case Op::bit_and: return (x & y) | (x & b.value) | (y & a.value);
    case Op::bit_or: return (x & y) | (x & ~b.value) | (y & ~a.value);
    case Op::bit_xor: return x | y;
    case Op::select:
      return x != 0 ? (b.value ^ c.value) | y | c.taint.bits
                    : in.at(a.value != 0 ? 1 : 2).taint.bits;
    case Op::compare: return through_comparison(instruction, a, b);
    case Op::shift_left:
    case Op::shift_right:
    case Op::reverse_bits:
      if (y == 0) return evaluate(instruction, x, b.value, 0);
      return a.value == 0 && x == 0 ? 0 : kAllBits;
    case Op::convert:
      return is_plain_integer && !is_float(instruction.from) ? evaluate(instruction, x, 0, 0)
                                                             : kAllBits;
    case Op::add:
    case Op::subtract: return is_plain_integer ? and_above(x | y) : kAllBits;
    case Op::multiply:
      return is_plain_integer ? through_product(a, b) | through_product(b, a) : kAllBits;
    default: return kAllBits;
  }
}

}  // namespace

Taint taint_of(Op op, const Instruction& instruction, const std::array<Operand, 3>& in) {
  const bool picks_last = op == Op::select && in[0].taint.bits == 0 && in[0].value == 0;
  for (const Operand& operand : std::span(in).subspan(picks_last ? 2 : 0)) {
    if (operand.taint.bits == 0) continue;
    const u64 bits = undefined_bits(op, instruction, in);
    return {op == Op::compare ? bits : bits & mask_of(instruction.type), operand.taint.origin};
  }
  return {};
}

}  // namespace lanewise::sim
