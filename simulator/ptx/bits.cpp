// Moves, and the instructions that work on bits.

#include <algorithm>

#include "simulator/ptx/lowering.hpp"

namespace lanewise::sim::ptx {

// `mov.b64 d, {a, b}` packs, and `mov.b64 {a, b}, d` unpacks.
void Lowering::lower_move() {
  const PackedType type = modifiers_.take_type();
  const u32 length = modifiers_.take_vector_length();
  const Operand& to = operand(0);
  const Operand& from = operand(1);
  if (type.is_predicate) return write(to, predicate(from), Scalar::u32);
  const bool packs = length == 1 && from.kind == Operand::Kind::list;
  const bool unpacks = length == 1 && to.kind == Operand::Kind::list;
  const std::size_t count = packs ? from.items.size() : unpacks ? to.items.size() : 1;
  if (count == 0 || type.bits() / count < 8 || type.bits() % count != 0) throw NotCovered();
  const auto bits = static_cast<u32>(type.bits() / count);
  const Scalar part = count == 1 ? type.whole() : integer_type(bits);

  Registers values;
  for (const Operand& item : items_of(1, packs ? count : length)) {
    values.push_back(read(item, packs ? part : type.whole()));
    if (length > 1) values.back() = snapshot(values.back());  // It may be a result too.
  }
  values = packs ? build_.regrouped(values, bits, type.bits())
                 : build_.regrouped(values, type.bits(), bits);
  const std::span<const Operand> results = items_of(0, values.size());
  for (std::size_t i = 0; i < results.size(); ++i)
    write(results[i], values[i], packs ? type.whole() : part);
}

Register Lowering::funnel_shift() {
  const bool goes_left = modifiers_.require_one({"l", "r"}) == 0;
  const bool clamps = modifiers_.require_one({"clamp", "wrap"}) == 0;
  const Register amount = clamps ? on_words(Op::minimum, read(3, Scalar::u32), 32)
                                 : on_words(Op::bit_and, read(3, Scalar::u32), 31);
  const Register rest = apply(Op::subtract, Scalar::u32, build_.word(32), amount);
  return build_.either(
      apply(Op::shift_left, Scalar::u32, read(2, Scalar::u32), goes_left ? amount : rest),
      apply(Op::shift_right, Scalar::u32, read(1, Scalar::u32), goes_left ? rest : amount));
}

// Each digit of the selector picks one of eight bytes, and its top bit asks for that byte's sign.
Register Lowering::permute() {
  constexpr std::array<u64, 6> kSelectors{0x6543'5432'4321'3210, 0x0123'7012'6701'5670,
                                          0x3333'2222'1111'0000, 0x3333'3222'3211'3210,
                                          0x3210'2210'1110'0000, 0x3232'1010'3232'1010};
  Register selector = read(3, Scalar::u32);
  if (const auto mode = modifiers_.take_one({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"})) {
    const Register place = on_words(Op::shift_left, on_words(Op::bit_and, selector, 3), 4);
    selector = build_.convert(Scalar::u32, Scalar::u64,
                              apply(Op::shift_right, Scalar::u64,
                                    build_.constant(Scalar::u64, kSelectors.at(*mode)), place));
  }
  Register result;
  for (u64 i = 0; i < 4; ++i) {
    const Register digit = on_words(Op::shift_right, selector, 4 * i);
    const Register word =
        build_.select(on_words(Op::bit_and, digit, 4), read(2, Scalar::u32), read(1, Scalar::u32));
    const Register byte =
        on_words(Op::bit_and,
                 apply(Op::shift_right, Scalar::u32, word,
                       on_words(Op::shift_left, on_words(Op::bit_and, digit, 3), 3)),
                 0xff);
    const Register sign = on_words(Op::multiply, on_words(Op::shift_right, byte, 7), 0xff);
    result = build_.either(
        result, on_words(Op::shift_left, build_.select(on_words(Op::bit_and, digit, 8), sign, byte),
                         8 * i));
  }
  return result;
}

// lop3: the sum of the rows of its truth table.
Register Lowering::lookup() {
  const auto table = build_.known(read(4, Scalar::u32));
  if (!table) throw NotCovered();
  const Registers in{read(1, Scalar::u32), read(2, Scalar::u32), read(3, Scalar::u32)};
  Register result;
  for (u64 row = 0; row < 8; ++row) {
    if ((*table >> row & 1) == 0) continue;
    Register term = build_.word(kNone);
    for (const u64 i : {0, 1, 2})
      term = build_.both(term, on_words(Op::bit_xor, in[i], (row >> (2 - i) & 1) != 0 ? 0 : kNone));
    result = build_.either(result, term);
  }
  return result;
}

// bfind: the highest bit that is not a sign bit.
Register Lowering::find_bit(Scalar type) {
  Register value = read(1, type);
  if (is_signed(type))
    value = apply(Op::bit_xor, type, value,
                  apply(Op::shift_right, type, value, build_.word(bits_of(type) - 1)));
  const Register bit = build_.highest_bit(integer_type(bits_of(type)), value);
  if (!modifiers_.take("shiftamt")) return bit;
  return build_.select(build_.compare(kLess, Scalar::i32, bit, {}), bit,
                       apply(Op::subtract, Scalar::u32, build_.word(bits_of(type) - 1), bit));
}

// fns: the nth set bit from a base, upward or downward.
Register Lowering::find_nth_bit() {
  const Register base = read(2, Scalar::u32);
  const Register offset = read(3, Scalar::i32);
  const Register goes_down = build_.compare(kLess, Scalar::i32, offset, {});
  const Register wanted =
      apply(Op::maximum, Scalar::i32,
            apply(Op::maximum, Scalar::i32, offset, apply(Op::subtract, Scalar::u32, {}, offset)),
            build_.word(1));
  const Register step = build_.select(goes_down, build_.word(kNone),
                                      build_.compare(kUnequal, Scalar::u32, offset, {}));
  Register found = build_.word(kNone);
  Register seen;
  Register place = base;
  for (u32 i = 0; i < 32; ++i, place = apply(Op::add, Scalar::u32, place, step)) {
    const Register is_set =
        on_words(Op::bit_and, apply(Op::shift_right, Scalar::u32, read(1, Scalar::u32), place), 1);
    seen = apply(Op::add, Scalar::u32, seen, is_set);
    found = build_.select(build_.both(is_set, build_.compare(kEqual, Scalar::u32, seen, wanted)),
                          place, found);
  }
  return found;
}

Register Lowering::bit_field_operation(Scalar type) {
  const Opcode opcode = at_.operation.opcode;
  const auto byte_in = [&](std::size_t index) {
    return on_words(Op::bit_and, read(index, Scalar::u32), 0xff);
  };
  if (opcode == Opcode::bfe) return build_.bit_field(type, read(1, type), byte_in(2), byte_in(3));
  if (opcode == Opcode::bfi)
    return build_.with_bit_field(type, read(2, type), read(1, type), byte_in(3), byte_in(4));
  const bool clamps = modifiers_.require_one({"clamp", "wrap"}) == 0;
  const auto count_in = [&](std::size_t index) {
    return clamps ? on_words(Op::minimum, read(index, Scalar::u32), 32)
                  : on_words(Op::bit_and, read(index, Scalar::u32), 31);
  };
  return opcode == Opcode::bmsk
             ? build_.with_bit_field(type, {}, build_.word(kNone), count_in(1), count_in(2))
             : build_.bit_field(type, read(1, type), {}, count_in(2));
}

void Lowering::lower_bits(PackedType packed) {
  const Scalar type = packed.whole();
  const Op op = at_.operation.op;
  const auto in = [&](std::size_t index) {
    return packed.is_predicate ? predicate(operand(index)) : read(index, type);
  };
  const auto give = [&](Register value, Scalar as) { write(operand(0), value, as); };
  switch (at_.operation.opcode) {
    case Opcode::logic: return give(apply(op, type, in(1), in(2)), type);
    case Opcode::invert:
      return give(
          apply(Op::bit_xor, type, in(1), build_.constant(type, packed.is_predicate ? 1 : ~u64{0})),
          type);
    case Opcode::cnot:
      return give(build_.compare(kEqual, type, in(1), build_.constant(type, 0)), Scalar::u32);
    case Opcode::shift: return give(apply(op, type, in(1), read(2, Scalar::u32)), type);
    case Opcode::popc:
    case Opcode::clz:
    case Opcode::brev: return give(build_.compute(op, type, {in(1)}), type);
    case Opcode::bfind: return give(find_bit(type), Scalar::u32);
    case Opcode::fns: return give(find_nth_bit(), type);
    case Opcode::shf: return give(funnel_shift(), type);
    case Opcode::prmt: return give(permute(), type);
    case Opcode::lop3: return give(lookup(), type);
    case Opcode::selp: return give(build_.select(predicate(operand(3)), in(1), in(2)), type);
    default: return give(bit_field_operation(type), type);
  }
}

}  // namespace lanewise::sim::ptx
