// Integer arithmetic.

#include "simulator/ptx/lowering.hpp"

namespace lanewise::sim::ptx {

// The flag is the adder's carry. A subtraction adds the complement, so there it is set if nothing
// is borrowed.
Register Lowering::add_with_carry(Op op, Scalar type, Register a, Register b) {
  const Scalar bits = integer_type(bits_of(type));
  const Opcode opcode = at_.operation.opcode;
  const auto as_flag = [&](Register bit) { return op == Op::add ? bit : build_.negation(bit); };
  const Register carry = opcode == Opcode::addc || opcode == Opcode::subc || opcode == Opcode::madc
                             ? build_.convert(bits, Scalar::u32, as_flag(carry_))
                             : build_.constant(bits, 0);
  const Register partial = apply(op, bits, a, b);
  const Register result = apply(op, bits, partial, carry);
  if (!modifiers_.take("cc")) return result;
  const auto wrapped = [&](Register before, Register after) {
    return build_.compare(op == Op::add ? kLess : kGreater, bits, after, before);
  };
  const Register kept = snapshot(result);
  build_.assign(carry_, as_flag(build_.either(wrapped(a, partial), wrapped(partial, result))));
  return kept;
}

void Lowering::lower_multiply(Scalar type) {
  const auto half = modifiers_.take_one({"lo", "hi", "wide"});
  if (!half || (half == 2U && bits_of(type) == 64)) throw NotCovered();
  const Scalar wide = integer_type(std::min(64U, 2 * bits_of(type)), is_signed(type));
  Register a = read(1, type);
  Register b = read(2, type);
  Register product;
  if (at_.operation.opcode == Opcode::mul24 || at_.operation.opcode == Opcode::mad24) {
    for (Register* factor : {&a, &b})
      *factor = build_.convert(wide, type, build_.bit_field(type, *factor, {}, build_.word(24)));
    product = build_.convert(type, wide,
                             apply(Op::shift_right, wide, apply(Op::multiply, wide, a, b),
                                   build_.word(half == 1U ? 16 : 0)));
  } else if (half == 2U) {
    product =
        apply(Op::multiply, wide, build_.convert(wide, type, a), build_.convert(wide, type, b));
  } else {
    product = apply(half == 1U ? Op::multiply_high : Op::multiply, type, a, b);
  }
  const Scalar result = half == 2U ? wide : type;
  if (at_.operation.op == Op::fma) {
    product = modifiers_.take("sat") ? build_.compute({.op = Op::add,
                                                       .type = result,
                                                       .in = {product, read(3, result)},
                                                       .saturates = true})
                                     : add_with_carry(Op::add, result, product, read(3, result));
  }
  write(operand(0), product, result);
}

// dp4a multiplies four bytes by four, and dp2a two halves by two of the bytes.
void Lowering::lower_dot(Scalar first) {
  const Scalar second = modifiers_.take_type().scalar;
  const bool has_halves = at_.operation.opcode == Opcode::dp2a;
  const std::size_t skipped = has_halves && modifiers_.require_one({"lo", "hi"}) == 1 ? 2 : 0;
  const Registers a = build_.regrouped({read(1, first)}, 32, has_halves ? 16 : 8);
  const Registers b = build_.regrouped({read(2, second)}, 32, 8);
  Register sum = read(3, Scalar::u32);
  for (std::size_t i = 0; i < a.size(); ++i) {
    const Register left =
        build_.convert(Scalar::u32, integer_type(has_halves ? 16 : 8, is_signed(first)), a[i]);
    const Register right =
        build_.convert(Scalar::u32, integer_type(8, is_signed(second)), b.at(skipped + i));
    sum = apply(Op::add, Scalar::u32, sum, apply(Op::multiply, Scalar::u32, left, right));
  }
  write(operand(0), sum, Scalar::u32);
}

// vabsdiff4 and vabsdiff2, the SIMD instructions that GPUs still have, on all bytes or halves.
void Lowering::lower_differences() {
  const u32 bits = at_.operation.opcode == Opcode::vabsdiff4 ? 8 : 16;
  std::array<Registers, 2> sides;
  for (const std::size_t i : {0, 1}) {
    const Scalar part = integer_type(bits, is_signed(modifiers_.take_type().scalar));
    for (const Register value : build_.regrouped({read(1 + i, Scalar::u32)}, 32, bits))
      sides.at(i).push_back(build_.convert(Scalar::i32, part, value));
  }
  const bool adds = modifiers_.take("add");
  const Register addend = read(3, Scalar::u32);  // Without a mask, none of it is merged in.
  Register result = adds ? addend : Register();
  for (u64 i = 0; i < sides[0].size(); ++i) {
    const Register apart =
        apply(Op::subtract, Scalar::i32, apply(Op::maximum, Scalar::i32, sides[0][i], sides[1][i]),
              apply(Op::minimum, Scalar::i32, sides[0][i], sides[1][i]));
    result = apply(
        Op::add, Scalar::u32, result,
        adds ? apart
             : on_words(Op::shift_left, on_words(Op::bit_and, apart, low_mask(bits)), i * bits));
  }
  write(operand(0), result, Scalar::u32);
}

// cvt.pack clamps two words into the low end of the result. A third operand gives the rest.
void Lowering::lower_packing(Scalar narrow) {
  modifiers_.ignore({"sat", "s32", "b32"});
  if (bits_of(narrow) > 16) throw NotCovered();
  Register result = has_operand(3) ? read(3, Scalar::u32) : Register();
  for (const std::size_t index : {1, 2}) {
    const Register part = build_.compute({.op = Op::convert,
                                          .type = narrow,
                                          .in = {read(index, Scalar::i32)},
                                          .from = Scalar::i32,
                                          .saturates = true});
    result = build_.either(on_words(Op::shift_left, result, bits_of(narrow)), part);
  }
  write(operand(0), result, Scalar::u32);
}

Register Lowering::integer_part(Scalar type, const Registers& in, bool clamps) {
  const Opcode opcode = at_.operation.opcode;
  const Op op = at_.operation.op;
  const bool is_unary = opcode == Opcode::neg || opcode == Opcode::abs;
  if (in.size() != (is_unary ? 1U : opcode == Opcode::sad ? 3U : 2U)) throw NotCovered();
  const Register zero = build_.constant(type, 0);
  const Register a = in[0];
  const Register b = is_unary ? zero : in[1];
  switch (opcode) {
    case Opcode::neg: return apply(Op::subtract, type, zero, a);
    case Opcode::abs: return apply(Op::maximum, type, a, apply(Op::subtract, type, zero, a));
    case Opcode::min:
    case Opcode::max:
      return clamps ? apply(Op::maximum, type, apply(op, type, a, b), zero) : apply(op, type, a, b);
    case Opcode::sad:
      return apply(Op::add, type, in[2],
                   apply(Op::subtract, type, apply(Op::maximum, type, a, b),
                         apply(Op::minimum, type, a, b)));
    case Opcode::div:
    case Opcode::rem:
      return build_.undefined_if(build_.compare(kEqual, type, b, zero), apply(op, type, a, b),
                                 "divides {} by zero", a, type);
    default:
      return clamps ? build_.compute({.op = op, .type = type, .in = {a, b}, .saturates = true})
                    : add_with_carry(op, type, a, b);
  }
}

void Lowering::lower_integer(PackedType type) {
  const Opcode opcode = at_.operation.opcode;
  const Op op = at_.operation.op;
  if (is_float(type.scalar) || type.is_predicate) throw NotCovered();
  if (op == Op::multiply || op == Op::fma)
    return type.count == 1 ? lower_multiply(type.scalar) : throw NotCovered();
  if (opcode == Opcode::dp4a || opcode == Opcode::dp2a) return lower_dot(type.scalar);
  if (opcode == Opcode::vabsdiff2 || opcode == Opcode::vabsdiff4) return lower_differences();
  const bool clamps =
      op == Op::minimum || op == Op::maximum
          ? modifiers_.take("relu")
          : (opcode == Opcode::add || opcode == Opcode::sub) && modifiers_.take("sat");
  each_part(type, [&](const Registers& in) { return integer_part(type.scalar, in, clamps); });
}

}  // namespace lanewise::sim::ptx
