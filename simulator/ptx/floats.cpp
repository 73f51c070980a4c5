// Float arithmetic, conversions and comparisons.

#include <cmath>

#include "simulator/ptx/lowering.hpp"

namespace lanewise::sim::ptx {
namespace {

std::size_t operands_of_float(const Operation& operation) {
  if (operation.op == Op::copy) return operation.opcode == Opcode::copysign ? 2 : 1;
  if (operation.op == Op::square_root || operation.op == Op::function) return 1;
  return operation.op == Op::fma ? 3 : 2;
}

}  // namespace

std::optional<Rounding> Lowering::take_rounding() {
  const auto mode = modifiers_.take_one({"rn", "rz", "rm", "rp"});
  return mode ? std::optional(static_cast<Rounding>(*mode)) : std::nullopt;
}

// To [0, 1], with 0 for a NaN.
Register Lowering::saturated(Scalar type, Register value) {
  return apply(Op::minimum, type, apply(Op::maximum, type, value, build_.constant(type, 0)),
               build_.number(type, 1));
}

// Negative numbers become 0, and a NaN stays one.
Register Lowering::rectified(Scalar type, Register value) {
  return build_.select(build_.compare(kUnordered, type, value, value), value,
                       apply(Op::maximum, type, value, build_.constant(type, 0)));
}

// div.approx multiplies by a reciprocal, which is flushed where it is denormal.
Register Lowering::infinite_if_huge(Register divisor) {
  const Register is_huge = build_.compare(
      kGreater, Scalar::f32, on_words(Op::bit_and, divisor, sign_bit_of(Scalar::f32) - 1),
      build_.number(Scalar::f32, 0x1p126));
  return build_.select(
      is_huge,
      on_words(Op::bit_or, on_words(Op::bit_and, divisor, sign_bit_of(Scalar::f32)),
               format_of(Scalar::f32).overflow()),
      divisor);
}

Register Lowering::without_denormal(Register value) {
  return build_.compute({.op = Op::convert,
                         .type = Scalar::f32,
                         .in = {value},
                         .from = Scalar::f32,
                         .flushes = true});
}

Register Lowering::float_part(Instruction model, const Registers& in, bool propagates_nan) {
  const Opcode opcode = at_.operation.opcode;
  const Scalar type = model.type;
  const auto compute = [&](Op op, Registers operands) {
    model.op = op;
    model.in = std::move(operands);
    return build_.compute(model);
  };
  const Register sign = build_.constant(type, sign_bit_of(type));
  const auto magnitude = [&](Register value) {
    return apply(Op::bit_and, type, value, build_.constant(type, sign_bit_of(type) - 1));
  };
  if (in.size() != operands_of_float(at_.operation)) throw NotCovered();
  if (at_.operation.op != Op::copy) {
    model.immediate = at_.operation.immediate;
    const Register result = compute(at_.operation.op, in);
    return propagates_nan ? build_.select(build_.compare(kUnordered, type, in.at(0), in.at(1)),
                                          build_.number(type, std::nan("")), result)
                          : result;
  }
  if (opcode == Opcode::rcp) return compute(Op::divide, {build_.number(type, 1), in.at(0)});
  if (opcode == Opcode::copysign)
    return apply(Op::bit_or, type, apply(Op::bit_and, type, in.at(0), sign), magnitude(in.at(1)));
  // The card adds -0 to the result, which makes a NaN its own.
  model.may_fuse = false;
  const Register changed =
      opcode == Opcode::abs ? magnitude(in.at(0)) : apply(Op::bit_xor, type, in.at(0), sign);
  const Register is_nan = build_.compare(kUnordered, type, in[0], in[0]);
  return compute(Op::add,
                 {type == Scalar::f64 ? build_.select(is_nan, in[0], changed) : changed, sign});
}

void Lowering::lower_float(PackedType type) {
  if (!is_float(type.scalar)) throw NotCovered();
  if (at_.operation.opcode == Opcode::testp)
    return write(operand(0), test_class(type.scalar), Scalar::u32);
  // Without a rounding mode, the assembler may fuse a multiply and an add.
  const auto rounding = take_rounding();
  const auto is_approximate = modifiers_.take_one({"approx", "full"});
  Instruction model{.type = type.scalar,
                    .rounding = rounding.value_or(Rounding::nearest_even),
                    .flushes = modifiers_.take("ftz"),
                    .may_fuse = !rounding};
  if (is_approximate) {
    program_.has_float_choices = true;
    if (options_.floats.approximates) model.accuracy = Accuracy::as_hardware;
    model.errs_other_way = options_.floats.errs_other_way;
  }
  const bool saturates = modifiers_.take("sat");
  const bool rectifies = modifiers_.take("relu");
  const bool propagates_nan = modifiers_.take("NaN");
  each_part(type, [&](Registers in) {
    if (at_.operation.opcode == Opcode::div && is_approximate == 0U)
      in.at(1) = infinite_if_huge(in.at(1));
    const Register result = float_part(model, in, propagates_nan);
    return saturates   ? saturated(type.scalar, result)
           : rectifies ? rectified(type.scalar, result)
                       : result;
  });
}

Register Lowering::test_class(Scalar type) {
  const FloatFormat& format = format_of(type);
  const Scalar bits = integer_type(bits_of(type));
  const u64 least_normal = u64{1} << format.fraction_bits;
  // Each class is a range of magnitudes. By PTX's account, zero is normal too.
  const std::array<std::pair<u64, u64>, 6> ranges{{{0, format.largest()},
                                                   {format.overflow(), format.overflow()},
                                                   {0, format.overflow()},
                                                   {format.overflow() + 1, format.sign_bit()},
                                                   {least_normal, format.largest()},
                                                   {1, least_normal - 1}}};
  const auto which =
      modifiers_.take_one({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  if (!which) throw NotCovered();
  const auto [low, high] = ranges.at(*which);
  const Register magnitude =
      apply(Op::bit_and, bits, read(1, type), build_.constant(bits, format.sign_bit() - 1));
  const Register is_in = build_.compare(
      kLess | kEqual, bits, apply(Op::subtract, bits, magnitude, build_.constant(bits, low)),
      build_.constant(bits, high - low));
  return which == 4U ? build_.either(
                           is_in, build_.compare(kEqual, bits, magnitude, build_.constant(bits, 0)))
                     : is_in;
}

Register Lowering::converted(Instruction model, Register value, bool to_whole, bool flushes) {
  const Scalar to = model.type;
  const Scalar from = model.from;
  if (flushes && from == Scalar::f32 && to != Scalar::f16) value = without_denormal(value);
  // These move bits, and so keep a NaN as it is.
  if (to == Scalar::f32 && !to_whole && !flushes) {
    if (from == Scalar::f32) return value;
    if (from == Scalar::bf16) return on_words(Op::shift_left, value, 16);
  }
  model.flushes = flushes && to == Scalar::f32 && from != Scalar::f16;
  model.in = {value};
  if (to_whole && is_float(to)) {
    model.in = {build_.compute(
        {.op = Op::round_to_whole, .type = from, .in = {value}, .rounding = model.rounding})};
  }
  const Register result = build_.compute(model);
  if (is_float(from) && !is_float(to) && (from == Scalar::f64 || bits_of(to) == 64)) {
    return build_.select(build_.compare(kUnordered, from, value, value),
                         build_.constant(to, sign_bit_of(to)), result);
  }
  return result;
}

// An f32 with ten bits of fraction.
void Lowering::lower_to_tf32() {
  constexpr u64 kDropped = 13;
  if (!modifiers_.take("rna") || !modifiers_.take("f32")) throw NotCovered();
  const Register value = read(1, Scalar::u32);
  const Register is_finite =
      build_.compare(kLess, Scalar::u32, on_words(Op::bit_and, value, sign_bit_of(Scalar::f32) - 1),
                     build_.word(format_of(Scalar::f32).overflow()));
  const Register rounded =
      build_.select(is_finite, on_words(Op::add, value, u64{1} << (kDropped - 1)), value);
  write(operand(0), on_words(Op::bit_and, rounded, ~low_mask(kDropped)), Scalar::u32);
}

void Lowering::lower_conversion() {
  if (modifiers_.take("tf32")) return lower_to_tf32();
  const PackedType to = modifiers_.take_type();
  if (modifiers_.take("pack")) return lower_packing(to.scalar);
  const PackedType from = modifiers_.take_type();
  const auto whole = modifiers_.take_one({"rni", "rzi", "rmi", "rpi"});
  const bool flushes = modifiers_.take("ftz");
  const bool saturates = modifiers_.take("sat");
  const bool rectifies = modifiers_.take("relu");
  const Instruction model{
      .op = Op::convert,
      .type = to.scalar,
      .from = from.scalar,
      .rounding =
          whole ? static_cast<Rounding>(*whole) : take_rounding().value_or(Rounding::nearest_even),
      .saturates = modifiers_.take("satfinite") || (saturates && !is_float(to.scalar))};
  // Of two sources, the first gives the upper half.
  Registers parts = to.count > from.count ? Registers{read(2, from.scalar), read(1, from.scalar)}
                                          : read_parts(1, from);
  for (Register& part : parts) {
    part = converted(model, part, whole.has_value(), flushes);
    if (saturates && is_float(to.scalar)) part = saturated(to.scalar, part);
    if (rectifies) part = rectified(to.scalar, part);
  }
  write_parts(parts, to);
}

// setp, set and slct. `type` is the first that the opcode names.
void Lowering::lower_comparison(PackedType type) {
  const Opcode opcode = at_.operation.opcode;
  const PackedType compared = opcode == Opcode::setp ? type : modifiers_.take_type();
  Instruction model{.op = Op::compare,
                    .type = compared.scalar,
                    .immediate = kGreater | kEqual,
                    .flushes = modifiers_.take("ftz")};
  if (opcode == Opcode::slct) {
    model.in = {read(3, compared.scalar), build_.constant(compared.scalar, 0)};
    write(operand(0),
          build_.select(build_.compute(model), read(1, type.scalar), read(2, type.scalar)),
          type.scalar);
    return;
  }

  // The first fourteen are in the order of their bits. The others are those of unsigned integers.
  const auto test =
      modifiers_.take_one({"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu",
                           "gtu", "neu", "geu", "lo", "ls", "hi", "hs"});
  if (!test) throw NotCovered();
  model.immediate =
      *test < 14 ? Outcomes{static_cast<u32>(*test + 1)}
                 : std::array{kLess, kLess | kEqual, kGreater, kGreater | kEqual}.at(*test - 14);
  const auto joiner = modifiers_.take_one({"and", "or", "xor"});
  const auto joined = [&](Register flag) {
    return joiner ? apply(std::array{Op::bit_and, Op::bit_or, Op::bit_xor}.at(*joiner), Scalar::u32,
                          flag, predicate(operand(3)))
                  : flag;
  };
  const Registers a = read_parts(1, compared);
  const Registers b = read_parts(2, compared);
  Registers flags;
  for (std::size_t i = 0; i < a.size(); ++i) {
    model.in = {a[i], b[i]};
    flags.push_back(build_.compute(model));
  }
  if (opcode == Opcode::setp) {
    write_both(joined(flags[0]), Scalar::u32,
               joined(flags.size() > 1 ? flags[1] : build_.negation(flags[0])));
    return;
  }
  if (compared.count > type.count) type = {Scalar::u16, 2};
  const Register truth =
      is_float(type.scalar) ? build_.number(type.scalar, 1) : build_.constant(type.scalar, ~u64{0});
  for (Register& flag : flags)
    flag = build_.select(joined(flag), truth, build_.constant(type.scalar, 0));
  write_parts(flags, type);
}

}  // namespace lanewise::sim::ptx
