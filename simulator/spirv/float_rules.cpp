// What Vulkan leaves open about floats. The shader's execution modes come first, and then the
// choices of this run.

#include <cmath>

#include "simulator/spirv/lowering.hpp"

namespace lanewise::sim::spirv {

// An instruction's own fast-math flags, or the default for the floats that it gives or takes.
void Lowering::read_fast_math(const Source& at) {
  fast_math_ = module_.decoration(at.result, spv::DecorationFPFastMathMode);
  if (at.type != 0 && !fast_math_ && has_fast_math_defaults_) {
    const bool compares = at.op >= spv::OpIsNan && at.op <= spv::OpFUnordGreaterThanEqual;
    const Id floats = shader_.innermost(compares ? module_.definition(at[0]).type : at.type).id;
    for (const Source& mode : shader_.modes(vulkan::kModeFastMathDefault)) {
      if (mode[2] == floats) fast_math_ = static_cast<Word>(shader_.number(mode[3]));
    }
  }
  constexpr Word kAllowContract = 0x10000 | spv::FPFastMathModeFastMask;
  may_fuse_ = !module_.decoration(at.result, spv::DecorationNoContraction) &&
              (fast_math_.value_or(kAllowContract) & kAllowContract) != 0;
}

// GPUs flush in arithmetic and comparisons of under 64 bits. Vulkan lets them flush anywhere.
bool Lowering::flushes(u32 bits, bool do_gpus) {
  program_.has_float_choices = true;
  const bool may_flush =
      floats_.goes_to_the_limit || (floats_.approximates && do_gpus && bits < 64);
  return has_mode(spv::ExecutionModeDenormFlushToZero, bits) ||
         (may_flush && !has_mode(spv::ExecutionModeDenormPreserve, bits));
}

Instruction Lowering::with_float_rules(Instruction instruction) {
  const Op op = instruction.op;
  const Word bits = bits_of(instruction.type);
  const Word given =
      op == Op::convert && is_float(instruction.from) ? bits_of(instruction.from) : bits;
  instruction.flushes = flushes(std::min(bits, given), op != Op::convert);
  instruction.may_fuse = may_fuse_;

  const bool has_an_error = op == Op::divide || op == Op::square_root || op == Op::function;
  if (has_an_error && floats_.approximates && (bits < 64 || floats_.goes_to_the_limit)) {
    instruction.accuracy =
        floats_.goes_to_the_limit ? Accuracy::never_exact : Accuracy::as_permitted;
    instruction.errs_other_way = floats_.errs_other_way;
  }
  const bool truncates = bits < given ? floats_.narrows_toward_zero && bits >= 16
                                      : floats_.rounds_toward_zero && !has_an_error && bits >= 16;
  if (has_mode(spv::ExecutionModeRoundingModeRTZ, bits) ||
      (truncates && !has_mode(spv::ExecutionModeRoundingModeRTE, bits))) {
    instruction.rounding = Rounding::toward_zero;
  }
  return instruction;
}

// Whether the compiler takes it that no operand is a NaN, or infinite, as `flag` says.
bool Lowering::assumes(Word flag, Scalar type) {
  program_.has_float_choices = true;
  if (!floats_.assumes_finite) return false;
  return fast_math_ ? (*fast_math_ & (flag | spv::FPFastMathModeFastMask)) != 0
                    : !has_mode(spv::ExecutionModeSignedZeroInfNanPreserve, bits_of(type));
}

// With no NaN, a compiler may put `!(a >= b)` for `a < b`.
Register Lowering::compare_floats(Outcomes outcomes, Scalar type, Register a, Register b) {
  if (assumes(spv::FPFastMathModeNotNaNMask, type)) outcomes.bits ^= kUnordered.bits;
  return build_.compute({.op = Op::compare,
                         .type = type,
                         .in = {a, b},
                         .immediate = outcomes,
                         .flushes = flushes(bits_of(type), true)});
}

// A minimum, a maximum or a whole number, which needs no rounding.
Register Lowering::exactly(Op op, Scalar type, Registers in, Rounding rounding) {
  return build_.compute({.op = op,
                         .type = type,
                         .in = std::move(in),
                         .rounding = rounding,
                         .flushes = flushes(bits_of(type), false)});
}

// For an instruction that only changes a sign.
Register Lowering::flushed_if_required(Scalar type, Register value) {
  if (!has_mode(spv::ExecutionModeDenormFlushToZero, bits_of(type))) return value;
  const Register is_tiny = build_.compute({.op = Op::compare,
                                           .type = type,
                                           .in = {value, build_.constant(type, 0)},
                                           .immediate = kEqual,
                                           .flushes = true});
  return build_.select(
      is_tiny, build_.compute(Op::bit_and, type, {value, build_.constant(type, sign_bit_of(type))}),
      value);
}

// A GPU multiplies by the reciprocal, which for a huge divisor is denormal, and so zero. Vulkan
// promises nothing there.
Register Lowering::as_divisor(Scalar type, Register value) {
  const bool is_at_risk = type == Scalar::f32 || floats_.goes_to_the_limit;
  if (!floats_.approximates || !is_at_risk) return value;
  const Register sign =
      build_.compute(Op::bit_and, type, {value, build_.constant(type, sign_bit_of(type))});
  const Register is_huge =
      build_.compare(kGreater, type, build_.compute(Op::bit_xor, type, {value, sign}),
                     build_.number(type, std::ldexp(1, -format_of(type).least_exponent())));
  return build_.select(
      is_huge, build_.compute(Op::bit_or, type, {sign, build_.number(type, HUGE_VAL)}), value);
}

// A `mediump` float may be a half.
void Lowering::relax(const Source& at, Registers& parts) {
  if (!module_.decoration(at.result, spv::DecorationRelaxedPrecision)) return;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (scalars(at.type)[i] != Scalar::f32) continue;
    program_.has_float_choices = true;
    if (floats_.relaxes_precision) {
      parts[i] = build_.convert(Scalar::f32, Scalar::f16,
                                build_.convert(Scalar::f16, Scalar::f32, parts[i]));
    }
  }
}

}  // namespace lanewise::sim::spirv
