// SPIR-V's own arithmetic. What it leaves undefined is marked here, so that the machine need not
// know.

#include <cmath>

#include "simulator/spirv/lowering.hpp"

namespace lanewise::sim::spirv {
namespace {

Scalar as_signed(Scalar type) { return integer_type(bits_of(type), true); }
Scalar as_unsigned(Scalar type) { return integer_type(bits_of(type)); }

}  // namespace

Register Lowering::arithmetic(Op op, Scalar type, Registers in) {
  if (op == Op::divide && is_float(type)) in.at(1) = as_divisor(type, in.at(1));
  const Instruction made{op, type, {}, std::move(in)};
  return build_.compute(is_float(type) ? with_float_rules(made) : made);
}

Register Lowering::function(Function which, Scalar type, Registers in) {
  return build_.compute(with_float_rules({Op::function, type, {}, std::move(in), which}));
}

Register Lowering::negated(Scalar type, Register value) {
  return is_float(type)
             ? build_.compute(Op::bit_xor, type, {value, build_.constant(type, sign_bit_of(type))})
             : build_.compute(Op::subtract, type, {build_.constant(type, 0), value});
}

Register Lowering::dot(Scalar type, const Registers& a, const Registers& b) {
  Register sum = arithmetic(Op::multiply, type, {a.at(0), b.at(0)});
  for (std::size_t i = 1; i < a.size(); ++i)
    sum = arithmetic(Op::add, type, {arithmetic(Op::multiply, type, {a[i], b.at(i)}), sum});
  return sum;
}

Register Lowering::converted(Scalar to, Scalar from, Register value, Id decorated) {
  if (!is_float(to) && !is_float(from)) return build_.convert(to, from, value);
  Instruction made{.op = Op::convert, .type = to, .in = {value}, .rounding = Rounding::toward_zero};
  made.from = from;
  if (is_float(to)) {
    made.rounding = Rounding::nearest_even;
    made = with_float_rules(made);
    constexpr std::array kModes{Rounding::nearest_even, Rounding::toward_zero, Rounding::up,
                                Rounding::down};
    if (const auto mode = module_.decoration(decorated, spv::DecorationFPRoundingMode))
      made.rounding = kModes.at(*mode);
    made.saturates =
        module_.decoration(decorated, vulkan::kDecorationSaturatedToLargestFloat8).has_value();
    return build_.compute(made);
  }
  // It is in range if it lies strictly between the integers just outside the range.
  const double limit = std::ldexp(1, static_cast<int>(bits_of(to)) - (is_signed(to) ? 1 : 0));
  const double below = is_signed(to) ? std::min(-limit - 1, std::nextafter(-limit, -HUGE_VAL)) : -1;
  const Register too_low =
      build_.compare(kLess | kEqual | kUnordered, from, value,
                     build_.constant(from, from_double(from, below, Rounding::down)));
  const Register too_high =
      build_.compare(kGreater | kEqual, from, value,
                     build_.constant(from, from_double(from, limit, Rounding::up)));
  return build_.undefined_if(
      build_.either(too_low, too_high), build_.compute(made),
      fmt::format("converts {{}} to {}, which cannot hold it", element_type_of(to).name()), value,
      from);
}

Register Lowering::division(Word op, Scalar type, Register a, Register b) {
  const bool divides = op == spv::OpUDiv || op == spv::OpSDiv;
  const Register zero = build_.constant(type, 0);
  Register result = build_.compute(divides ? Op::divide : Op::remainder, type, {a, b});
  if (op == spv::OpSDiv) {
    const Register overflows =
        build_.both(build_.compare(kEqual, type, a, build_.constant(type, sign_bit_of(type))),
                    build_.compare(kEqual, type, b, build_.number(type, -1)));
    result = build_.undefined_if(overflows, result, "divides {} by -1, which overflows", a, type);
  } else if (is_signed(type)) {
    const Register least = build_.compute(Op::minimum, type, {a, b});
    result = build_.undefined_if(
        build_.compare(kLess, type, least, zero), result,
        "takes a remainder with the negative operand {}, which Vulkan leaves undefined", least,
        type);
  }
  return build_.undefined_if(build_.compare(kEqual, type, b, zero), result, "divides {} by zero", a,
                             type);
}

std::optional<Register> Lowering::integer_component(const Source& at, const Registers& in) {
  const Scalar type = scalar(at.type);
  const auto plain = [&](Op op) { return build_.compute(op, type, {in.at(0), in.at(1)}); };
  const auto word = [&](std::size_t i) {
    const Scalar from = as_unsigned(scalar_in(at[i]));
    return bits_of(from) < 64
               ? build_.convert(Scalar::u32, from, in.at(i))
               : build_.compute(
                     {.op = Op::convert, .in = {in.at(i)}, .from = from, .saturates = true});
  };
  const auto shift = [&](Op op, Scalar as) {
    return build_.undefined_if(
        build_.compare(kGreater | kEqual, Scalar::u32, word(1), build_.word(bits_of(type))),
        build_.compute(op, as, {in.at(0), word(1)}),
        fmt::format("shifts a value of {} bits by {{}}", bits_of(type)), word(1), Scalar::i32);
  };
  const auto within_width = [&](std::size_t first, Register result) {
    const Register end =
        build_.compute({.op = Op::add, .in = {word(first), word(first + 1)}, .saturates = true});
    return build_.undefined_if(
        build_.compare(kGreater, Scalar::u32, end, build_.word(bits_of(type))), result,
        fmt::format("takes a bit field that ends at bit {{}} of {}", bits_of(type)), end);
  };
  switch (at.op) {
    case spv::OpSNegate: return negated(type, in.at(0));
    case spv::OpIAdd: return plain(Op::add);
    case spv::OpISub: return plain(Op::subtract);
    case spv::OpIMul: return plain(Op::multiply);
    case spv::OpUDiv:
    case spv::OpUMod: return division(at.op, as_unsigned(type), in.at(0), in.at(1));
    case spv::OpSDiv:
    case spv::OpSRem:
    case spv::OpSMod: return division(at.op, as_signed(type), in.at(0), in.at(1));
    case spv::OpShiftLeftLogical: return shift(Op::shift_left, type);
    case spv::OpShiftRightLogical: return shift(Op::shift_right, as_unsigned(type));
    case spv::OpShiftRightArithmetic: return shift(Op::shift_right, as_signed(type));
    case spv::OpBitwiseAnd:
    case spv::OpLogicalAnd: return plain(Op::bit_and);
    case spv::OpBitwiseOr:
    case spv::OpLogicalOr: return plain(Op::bit_or);
    case spv::OpBitwiseXor:
    case spv::OpLogicalNotEqual: return plain(Op::bit_xor);
    case spv::OpLogicalEqual: return build_.negation(plain(Op::bit_xor));
    case spv::OpLogicalNot: return build_.negation(in.at(0));
    case spv::OpNot:
      return build_.compute(Op::bit_xor, type, {in.at(0), build_.constant(type, ~u64{0})});
    case spv::OpBitReverse: return build_.compute(Op::reverse_bits, as_unsigned(type), {in.at(0)});
    case spv::OpBitCount: {
      const Scalar from = as_unsigned(scalar_in(at[0]));
      return build_.convert(type, from, build_.compute(Op::count_ones, from, {in.at(0)}));
    }
    case spv::OpBitFieldInsert:
      return within_width(2, build_.with_bit_field(type, in.at(0), in.at(1), word(2), word(3)));
    case spv::OpBitFieldUExtract:
      return within_width(1, build_.bit_field(as_unsigned(type), in.at(0), word(1), word(2)));
    case spv::OpBitFieldSExtract:
      return within_width(1, build_.bit_field(as_signed(type), in.at(0), word(1), word(2)));
    case spv::OpUConvert: return build_.convert(type, as_unsigned(scalar_in(at[0])), in.at(0));
    case spv::OpSConvert: return build_.convert(type, as_signed(scalar_in(at[0])), in.at(0));
    case spv::OpConvertFToU: return converted(as_unsigned(type), scalar_in(at[0]), in.at(0));
    case spv::OpConvertFToS: return converted(as_signed(type), scalar_in(at[0]), in.at(0));
    default: return comparison(at, in);
  }
}

std::optional<Register> Lowering::comparison(const Source& at, const Registers& in) {
  const Scalar type = scalar_in(at[0]);
  constexpr std::array kOrders{kGreater, kGreater | kEqual, kLess, kLess | kEqual};
  constexpr std::array kFloatOrders{kEqual,   kUnequal,       kLess,
                                    kGreater, kLess | kEqual, kGreater | kEqual};
  if (at.op == spv::OpIEqual || at.op == spv::OpINotEqual) {
    return build_.compare(at.op == spv::OpIEqual ? kEqual : kUnequal, as_unsigned(type), in.at(0),
                          in.at(1));
  }
  if (at.op >= spv::OpUGreaterThan &&
      at.op <= spv::OpSLessThanEqual) {  // unsigned and signed in turn
    const Word step = at.op - spv::OpUGreaterThan;
    return build_.compare(kOrders.at(step / 2), integer_type(bits_of(type), step % 2 == 1),
                          in.at(0), in.at(1));
  }
  if (at.op >= spv::OpFOrdEqual &&
      at.op <= spv::OpFUnordGreaterThanEqual) {  // ordered and unordered
    const Word step = at.op - spv::OpFOrdEqual;
    return compare_floats(kFloatOrders.at(step / 2) | (step % 2 == 1 ? kUnordered : Outcomes{}),
                          type, in.at(0), in.at(1));
  }
  if (at.op != spv::OpIsNan && at.op != spv::OpIsInf) return std::nullopt;
  const bool seeks_nan = at.op == spv::OpIsNan;
  if (assumes(seeks_nan ? spv::FPFastMathModeNotNaNMask : spv::FPFastMathModeNotInfMask, type))
    return Register{};
  if (seeks_nan) return build_.compare(kUnordered, type, in.at(0), in.at(0));
  const Register magnitude =
      build_.compute(Op::bit_and, type, {in.at(0), build_.constant(type, sign_bit_of(type) - 1)});
  return build_.compare(kEqual, type, magnitude, build_.number(type, HUGE_VAL));
}

std::optional<Register> Lowering::float_component(const Source& at, const Registers& in) {
  const Scalar type = scalar(at.type);
  const auto plain = [&](Op op) { return arithmetic(op, type, {in.at(0), in.at(1)}); };
  switch (at.op) {
    case spv::OpFNegate: return flushed_if_required(type, negated(type, in.at(0)));
    case spv::OpFAdd: return plain(Op::add);
    case spv::OpFSub: return plain(Op::subtract);
    case spv::OpFMul: return plain(Op::multiply);
    case spv::OpFDiv: return plain(Op::divide);
    case vulkan::kOpFma: return arithmetic(Op::fma, type, {in.at(0), in.at(1), in.at(2)});
    case spv::OpFRem:
    case spv::OpFMod: {  // Vulkan defines both by the quotient, error and all.
      const Register whole = build_.compute(
          {.op = Op::round_to_whole,
           .type = type,
           .in = {plain(Op::divide)},
           .rounding = at.op == spv::OpFMod ? Rounding::down : Rounding::toward_zero});
      return build_.undefined_if(
          build_.compare(kEqual, type, in[1], build_.constant(type, 0)),
          arithmetic(Op::subtract, type, {in[0], arithmetic(Op::multiply, type, {in[1], whole})}),
          "takes {} modulo zero", in[0], type);
    }
    case spv::OpFConvert: return converted(type, scalar_in(at[0]), in.at(0), at.result);
    case spv::OpConvertUToF:
      return converted(type, as_unsigned(scalar_in(at[0])), in.at(0), at.result);
    case spv::OpConvertSToF:
      return converted(type, as_signed(scalar_in(at[0])), in.at(0), at.result);
    case spv::OpQuantizeToF16: {
      const Register half = build_.compute({.op = Op::convert,
                                            .type = Scalar::f16,
                                            .in = {in.at(0)},
                                            .from = type,
                                            .flushes = true});
      return build_.convert(type, Scalar::f16, half);
    }
    default: return std::nullopt;
  }
}

// Every product of vectors and matrices, with a vector as one row or one column.
Registers Lowering::matrix_times(const Source& at) {
  const Registers a = parts(at[0]);
  const Registers b = parts(at[1]);
  const u64 inner = at.op == spv::OpOuterProduct ? 1 : shader_.type_of(at[0]).count;
  if (inner == 0) module_.fail("a scalar is multiplied as a matrix");
  const u64 rows = a.size() / inner;
  Registers made;
  for (u64 i = 0; i < rows * (b.size() / inner); ++i) {
    Registers row;
    Registers column;
    for (u64 j = 0; j < inner; ++j) {
      row.push_back(a.at(j * rows + i % rows));
      column.push_back(b.at(i / rows * inner + j));
    }
    made.push_back(dot(scalar(at.type), row, column));
  }
  return made;
}

// The low parts, and then the carries or the high parts.
Registers Lowering::with_carry(const Source& at) {
  const Scalar type = integer_type(bits_of(scalar(at.type)), at.op == spv::OpSMulExtended);
  const Registers a = parts(at[0]);
  const Registers b = parts(at[1]);
  Registers made(2 * a.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    const Op op = at.op == spv::OpIAddCarry    ? Op::add
                  : at.op == spv::OpISubBorrow ? Op::subtract
                                               : Op::multiply;
    made[i] = build_.compute(op, type, {a[i], b.at(i)});
    made[a.size() + i] =
        op == Op::multiply
            ? build_.compute(Op::multiply_high, type, {a[i], b[i]})
            : build_.convert(type, Scalar::u32,
                             build_.compare(kLess, type, op == Op::add ? made[i] : a[i], b[i]));
  }
  return made;
}

Register Lowering::integer_dot(const Source& at) {
  const Word signs = (at.op - spv::OpSDot) % 3;  // both signed, neither, or the first
  const Scalar result = integer_type(bits_of(scalar(at.type)), signs != 1);
  const bool accumulates = at.op >= spv::OpSDotAccSat;
  const Scalar sum_type =
      integer_type(accumulates ? 64 : std::max(32U, bits_of(result)), signs != 1);
  const auto widened = [&](Id vector, bool has_sign) {
    const bool is_packed = shader_.type_of(vector).is_scalar();
    Registers all = is_packed ? build_.regrouped(parts(vector), 32, 8) : parts(vector);
    for (Register& each : all)
      each = build_.convert(
          sum_type, integer_type(is_packed ? 8 : bits_of(scalar_in(vector)), has_sign), each);
    return all;
  };
  const Register sum = dot(sum_type, widened(at[0], signs != 1), widened(at[1], signs == 0));
  if (!accumulates) return build_.convert(result, sum_type, sum);
  const Register total = build_.compute({.op = Op::add,
                                         .type = sum_type,
                                         .in = {sum, build_.convert(sum_type, result, part(at[2]))},
                                         .saturates = true});
  return build_.compute(
      {.op = Op::convert, .type = result, .in = {total}, .from = sum_type, .saturates = true});
}

std::optional<Registers> Lowering::whole_operation(const Source& at) {
  if (at.op >= spv::OpSDot && at.op <= spv::OpSUDotAccSat) return Registers{integer_dot(at)};
  if (at.op >= spv::OpIAddCarry && at.op <= spv::OpSMulExtended) return with_carry(at);
  if (at.op >= spv::OpVectorTimesMatrix && at.op <= spv::OpDot) return matrix_times(at);
  if (at.op == spv::OpVectorTimesScalar || at.op == spv::OpMatrixTimesScalar) {
    return each_component(at, 0, [&](const Registers& in) {
      return arithmetic(Op::multiply, scalar(at.type), {in.at(0), in.at(1)});
    });
  }
  if (at.op != spv::OpAny && at.op != spv::OpAll) return std::nullopt;
  Register result = part(at[0]);
  for (const Register flag : parts(at[0]))
    result = at.op == spv::OpAny ? build_.either(result, flag) : build_.both(result, flag);
  return Registers{result};
}

bool Lowering::lower_arithmetic(const Source& at) {
  const bool has_only_values =
      (at.op >= spv::OpConvertFToU && at.op <= spv::OpBitCount) || at.op == vulkan::kOpFma;
  std::optional<Registers> made = whole_operation(at);
  if (!made && has_only_values) {
    const bool gives_floats = is_float(scalar(at.type));
    made = each_component(at, 0, [&](const Registers& in) {
      return gives_floats ? float_component(at, in) : integer_component(at, in);
    });
  }
  if (!made || made->empty()) return false;
  define(at, *std::move(made));
  return true;
}

}  // namespace lanewise::sim::spirv
