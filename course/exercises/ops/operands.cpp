#include "course/exercises/ops/operands.hpp"

#include <bit>

namespace lanewise::ops {

OperandMask operand_mask(Operands kind, ElementType type, u32 lane, bool decides, u64 random) {
  const bool wide = type.size == 8;
  const u64 all = wide ? ~u64{0} : 0xffffffff;
  const u64 sign = all ^ (all >> 1);
  const u64 one = wide ? std::bit_cast<u64>(1.0) : std::bit_cast<u32>(1.0F);
  const u64 unit = u64{1} << (wide ? 52 : 23);  // a float's lowest exponent bit
  const u64 coin = unit >> 3;
  const u64 own_bits = ((u64{1} << 32 | 1) << (lane % 32)) & all;
  const auto pick = [&](OperandMask floats, OperandMask integers) {
    return type.is_float() ? floats : integers;
  };
  const OperandMask any_integer{all, random & all};

  switch (kind) {
    case Operands::any: return pick({sign | (unit - 1), one}, any_integer);
    case Operands::summable: return pick({sign | (unit - (unit >> 8)), one}, any_integer);
    case Operands::factors: return pick({sign | unit, one}, {all - 1, (random & all) | 1});
    case Operands::signs: return pick({sign, one}, any_integer);
    case Operands::mostly_ones: return {own_bits, all};
    case Operands::mostly_zeros: return {own_bits, 0};
    case Operands::true_but_one: return decides ? OperandMask{coin, 0} : OperandMask{0, 1};
    case Operands::false_but_one: return {decides ? coin : 0, 0};
    case Operands::equal_but_one: return {decides ? coin : 0, one};
    case Operands::coin_flips: return decides ? OperandMask{0, 1} : OperandMask{coin, 0};

    case Operands::eight_values: break;
  }
  return {coin | coin >> 1 | 1 << 11, one};  // In 64 bits, that is some of each half.
}

}  // namespace lanewise::ops
