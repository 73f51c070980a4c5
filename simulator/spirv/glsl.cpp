// GLSL.std.450. Where Vulkan defines a function's precision by a formula, it is that formula.

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "simulator/spirv/lowering.hpp"

namespace lanewise::sim::spirv {
namespace {

// A square matrix without one row and one column.
Registers minor_of(const Registers& matrix, std::size_t side, std::size_t column, std::size_t row) {
  Registers kept;
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    if (i / side != column && i % side != row) kept.push_back(matrix[i]);
  }
  return kept;
}

std::size_t side_of(const Registers& matrix) {
  return matrix.size() >= 16 ? 4 : matrix.size() >= 9 ? 3 : matrix.size() >= 4 ? 2 : 1;
}

struct Domain {
  Word which;
  Function function;
  const char* name;
  double low = -HUGE_VAL;
  double high = HUGE_VAL;
  bool is_open = false;
};

constexpr std::array<Domain, 19> kDomains{{
    {GLSLstd450Exp, Function::exp, "exp"},
    {GLSLstd450Exp2, Function::exp2, "exp2"},
    {GLSLstd450Log, Function::log, "log", 0, HUGE_VAL, true},
    {GLSLstd450Log2, Function::log2, "log2", 0, HUGE_VAL, true},
    {GLSLstd450InverseSqrt, Function::inverse_sqrt, "inversesqrt", 0, HUGE_VAL, true},
    {GLSLstd450Pow, Function::pow, "pow", 0},
    {GLSLstd450Sin, Function::sin, "sin"},
    {GLSLstd450Cos, Function::cos, "cos"},
    {GLSLstd450Tan, Function::tan, "tan"},
    {GLSLstd450Asin, Function::asin, "asin", -1, 1},
    {GLSLstd450Acos, Function::acos, "acos", -1, 1},
    {GLSLstd450Atan, Function::atan, "atan"},
    {GLSLstd450Atan2, Function::atan2, "atan"},
    {GLSLstd450Sinh, Function::sinh, "sinh"},
    {GLSLstd450Cosh, Function::cosh, "cosh"},
    {GLSLstd450Tanh, Function::tanh, "tanh"},
    {GLSLstd450Asinh, Function::asinh, "asinh"},
    {GLSLstd450Acosh, Function::acosh, "acosh", 1},
    {GLSLstd450Atanh, Function::atanh, "atanh", -1, 1, true},
}};

}  // namespace

Register Lowering::glsl_integer(Word which, Scalar declared, const Registers& in) {
  const bool is_unsigned = which == GLSLstd450UMin || which == GLSLstd450UMax ||
                           which == GLSLstd450UClamp || which == GLSLstd450FindUMsb ||
                           which == GLSLstd450FindILsb;
  const Scalar type = integer_type(bits_of(declared), !is_unsigned);
  const Register x = in.at(0);
  const auto apply = [&](Op op, Register a, Register b) {
    return build_.compute(op, type, {a, b});
  };
  const auto highest = [&](Register bits) {
    return build_.convert(type, Scalar::i32, build_.highest_bit(integer_type(bits_of(type)), bits));
  };
  switch (which) {
    case GLSLstd450SAbs: return apply(Op::maximum, x, negated(type, x));
    case GLSLstd450SSign:
      return apply(Op::minimum, apply(Op::maximum, x, build_.number(type, -1)),
                   build_.number(type, 1));
    case GLSLstd450UMin:
    case GLSLstd450SMin: return apply(Op::minimum, x, in.at(1));
    case GLSLstd450UMax:
    case GLSLstd450SMax: return apply(Op::maximum, x, in.at(1));
    case GLSLstd450UClamp:
    case GLSLstd450SClamp:
      return build_.undefined_if(build_.compare(kGreater, type, in.at(1), in.at(2)),
                                 apply(Op::minimum, apply(Op::maximum, x, in[1]), in[2]),
                                 "clamps with a minimum of {}, which is above its maximum", in[1],
                                 type);
    case GLSLstd450FindILsb: return highest(apply(Op::bit_and, x, negated(type, x)));
    case GLSLstd450FindUMsb: return highest(x);
    case GLSLstd450FindSMsb:
      return highest(
          apply(Op::bit_xor, x, apply(Op::shift_right, x, build_.word(bits_of(type) - 1))));
    default: not_covered(fmt::format("the instruction {} of GLSL.std.450", which));
  }
}

Register Lowering::glsl_function(Word which, Scalar type, const Registers& in) {
  const auto* const listed = std::ranges::find(kDomains, which, &Domain::which);
  if (listed == kDomains.end())
    not_covered(fmt::format("the instruction {} of GLSL.std.450", which));
  const Domain& domain = *listed;
  const Register x = in.at(0);
  const auto apply = [&](Op op, Register a, Register b) { return arithmetic(op, type, {a, b}); };
  const auto of = [&](Function function_name, Register a) {
    return function(function_name, type, {a});
  };
  const auto number = [&](double value) { return build_.number(type, value); };
  const auto exponentials = [&](Op op) {
    return apply(op, of(Function::exp, x), of(Function::exp, negated(type, x)));
  };
  const auto log_of_root_sum = [&](Op op) {
    return of(Function::log, apply(Op::add, x,
                                   arithmetic(Op::square_root, type,
                                              {apply(op, apply(Op::multiply, x, x), number(1))})));
  };

  Register result = function(domain.function, type, {x, in.size() > 1 ? in[1] : Register()});
  switch (floats_.approximates ? domain.function : Function::exp) {
    case Function::pow:
      result = of(Function::exp2, apply(Op::multiply, in.at(1), of(Function::log2, x)));
      break;
    case Function::tan:
      result = apply(Op::divide, of(Function::sin, x), of(Function::cos, x));
      break;
    case Function::sinh:
      result = apply(Op::multiply, exponentials(Op::subtract), number(0.5));
      break;
    case Function::cosh: result = apply(Op::multiply, exponentials(Op::add), number(0.5)); break;
    case Function::tanh:
      result = apply(Op::divide, exponentials(Op::subtract), exponentials(Op::add));
      break;
    case Function::asinh: result = log_of_root_sum(Op::add); break;
    case Function::acosh: result = log_of_root_sum(Op::subtract); break;
    case Function::atanh:
      result = of(Function::log, apply(Op::divide, apply(Op::add, number(1), x),
                                       apply(Op::subtract, number(1), x)));
      result = apply(Op::multiply, result, number(0.5));
      break;
    default: break;
  }

  const Outcomes at_bound = domain.is_open ? kEqual : Outcomes{};
  Register is_outside;
  if (std::isfinite(domain.low))
    is_outside = build_.compare(kLess | at_bound, type, x, number(domain.low));
  if (std::isfinite(domain.high))
    is_outside = build_.either(is_outside,
                               build_.compare(kGreater | at_bound, type, x, number(domain.high)));
  if (which == GLSLstd450Pow || which == GLSLstd450Atan2) {
    const Register second =
        build_.compare(which == GLSLstd450Pow ? kLess | kEqual : kEqual, type, in.at(1), number(0));
    is_outside =
        build_.either(is_outside, build_.both(build_.compare(kEqual, type, x, number(0)), second));
  }
  return build_.undefined_if(
      is_outside, result,
      fmt::format("gives {}() the argument {{}}, which is outside its domain", domain.name), x,
      type);
}

Register Lowering::glsl_float(Word which, Scalar type, const Registers& in) {
  const Register x = in.at(0);
  const auto apply = [&](Op op, Register a, Register b) { return arithmetic(op, type, {a, b}); };
  const auto number = [&](double value) { return build_.number(type, value); };
  const auto whole = [&](Rounding rounding) {
    return exactly(Op::round_to_whole, type, {x}, rounding);
  };
  const auto clamped = [&](Register value, Register low, Register high) {
    return exactly(Op::minimum, type, {exactly(Op::maximum, type, {value, low}), high});
  };
  const auto unless_nan = [&](Register result) {
    Register is_nan = build_.compare(kUnordered, type, x, in.at(1));
    if (in.size() > 2) is_nan = build_.either(is_nan, build_.compare(kUnordered, type, x, in[2]));
    return build_.undefined_if(is_nan, result, "gives min(), max() or clamp() a NaN");
  };
  const auto within_bounds = [&] {
    return build_.undefined_if(
        build_.compare(kGreater, type, in.at(1), in.at(2)), clamped(x, in[1], in[2]),
        "clamps with a minimum of {}, which is above its maximum", in[1], type);
  };
  switch (which) {
    case GLSLstd450Round:
      return whole(floats_.approximates ? Rounding::nearest_even : Rounding::nearest_away);
    case GLSLstd450RoundEven: return whole(Rounding::nearest_even);
    case GLSLstd450Trunc: return whole(Rounding::toward_zero);
    case GLSLstd450Floor: return whole(Rounding::down);
    case GLSLstd450Ceil: return whole(Rounding::up);
    case GLSLstd450Fract: return apply(Op::subtract, x, whole(Rounding::down));
    case GLSLstd450FAbs:
      return flushed_if_required(
          type,
          build_.compute(Op::bit_and, type, {x, build_.constant(type, sign_bit_of(type) - 1)}));
    case GLSLstd450FSign:
      return build_.select(
          compare_floats(kGreater, type, x, number(0)), number(1),
          build_.select(compare_floats(kLess, type, x, number(0)), number(-1), number(0)));
    case GLSLstd450Radians: return apply(Op::multiply, x, number(std::numbers::pi / 180));
    case GLSLstd450Degrees: return apply(Op::multiply, x, number(180 / std::numbers::pi));
    case GLSLstd450Sqrt:
      return build_.undefined_if(
          build_.compare(kLess, type, x, number(0)), arithmetic(Op::square_root, type, {x}),
          "gives sqrt() the argument {}, which is outside its domain", x, type);
    case GLSLstd450NMin: return exactly(Op::minimum, type, {x, in.at(1)});
    case GLSLstd450NMax: return exactly(Op::maximum, type, {x, in.at(1)});
    case GLSLstd450NClamp: return within_bounds();
    case GLSLstd450FMin: return unless_nan(exactly(Op::minimum, type, {x, in.at(1)}));
    case GLSLstd450FMax: return unless_nan(exactly(Op::maximum, type, {x, in.at(1)}));
    case GLSLstd450FClamp: return unless_nan(within_bounds());
    case GLSLstd450FMix:
      return apply(Op::add, apply(Op::multiply, x, apply(Op::subtract, number(1), in.at(2))),
                   apply(Op::multiply, in[1], in[2]));
    case GLSLstd450Step:
      return build_.select(compare_floats(kLess, type, in.at(1), x), number(0), number(1));
    case GLSLstd450SmoothStep: {
      const Register t = clamped(
          apply(Op::divide, apply(Op::subtract, in.at(2), x), apply(Op::subtract, in[1], x)),
          number(0), number(1));
      const Register result =
          apply(Op::multiply, apply(Op::multiply, t, t),
                apply(Op::subtract, number(3), apply(Op::multiply, number(2), t)));
      return build_.undefined_if(
          build_.compare(kGreater | kEqual, type, x, in[1]), result,
          "gives smoothstep() a first edge of {}, which is not below its second", x, type);
    }
    case GLSLstd450Fma:
      return floats_.fuses ? arithmetic(Op::fma, type, {x, in.at(1), in.at(2)})
                           : apply(Op::add, apply(Op::multiply, x, in.at(1)), in.at(2));
    case GLSLstd450Ldexp: {
      const Register highest = build_.word(2 - format_of(type).least_exponent());
      return build_.undefined_if(
          build_.compare(kGreater, Scalar::i32, in.at(1), highest), apply(Op::scale, x, in[1]),
          "gives ldexp() the exponent {}, which is too large", in[1], Scalar::i32);
    }
    default: return glsl_function(which, type, in);
  }
}

Register Lowering::determinant(Scalar type, const Registers& matrix) {
  const std::size_t side = side_of(matrix);
  if (side == 1) return matrix.at(0);
  Registers cofactors;
  for (std::size_t row = 0; row < side; ++row) {
    const Register minor = determinant(type, minor_of(matrix, side, 0, row));
    cofactors.push_back(row % 2 == 0 ? minor : negated(type, minor));
  }
  return dot(type, cofactors, matrix);
}

std::optional<Registers> Lowering::glsl_geometry(const Source& at) {
  const Scalar type = scalar(at.type);
  const auto operand = [&](std::size_t i) { return parts(at[2 + i]); };
  const auto apply = [&](Op op, Register a, Register b) { return arithmetic(op, type, {a, b}); };
  const auto across = [&](Op op, Registers a, const Registers& b) {
    for (std::size_t i = 0; i < a.size(); ++i) a[i] = apply(op, a[i], b.at(b.size() == 1 ? 0 : i));
    return a;
  };
  const auto length = [&](const Registers& vector) {
    return arithmetic(Op::square_root, type, {dot(type, vector, vector)});
  };
  Registers x = operand(0);
  const Register one = build_.number(type, 1);
  const Register zero = build_.number(type, 0);
  switch (at[1]) {
    case GLSLstd450Length: return Registers{length(x)};
    case GLSLstd450Distance: return Registers{length(across(Op::subtract, x, operand(1)))};
    case GLSLstd450Normalize: return across(Op::divide, x, {length(x)});
    case GLSLstd450Cross: {
      const auto turned = [](const Registers& v, std::size_t by) {
        return Registers{v.at(by), v.at((by + 1) % 3), v.at((by + 2) % 3)};
      };
      return across(Op::subtract, across(Op::multiply, turned(x, 1), turned(operand(1), 2)),
                    across(Op::multiply, turned(operand(1), 1), turned(x, 2)));
    }
    case GLSLstd450FaceForward: {
      const Register faces = build_.compare(kLess, type, dot(type, operand(2), operand(1)), zero);
      for (Register& each : x) each = build_.select(faces, each, negated(type, each));
      return x;
    }
    case GLSLstd450Reflect:
      return across(
          Op::subtract, x,
          across(Op::multiply, operand(1),
                 {apply(Op::multiply, build_.number(type, 2), dot(type, operand(1), x))}));
    case GLSLstd450Refract: {
      const Register eta = build_.convert(type, scalar_in(at[4]), part(at[4]));
      const Register cosine = dot(type, operand(1), x);
      const Register k =
          apply(Op::subtract, one,
                apply(Op::multiply, apply(Op::multiply, eta, eta),
                      apply(Op::subtract, one, apply(Op::multiply, cosine, cosine))));
      const Register bend =
          apply(Op::add, apply(Op::multiply, eta, cosine), arithmetic(Op::square_root, type, {k}));
      x = across(Op::subtract, across(Op::multiply, x, {eta}),
                 across(Op::multiply, operand(1), {bend}));
      for (Register& each : x)
        each = build_.select(build_.compare(kLess, type, k, zero), zero, each);
      return x;
    }
    case GLSLstd450Determinant: return Registers{determinant(type, x)};
    case GLSLstd450MatrixInverse: {
      const std::size_t side = side_of(x);
      Registers cofactors;
      for (std::size_t i = 0; i < side * side; ++i) {
        const Register minor = determinant(type, minor_of(x, side, i % side, i / side));
        cofactors.push_back((i % side + i / side) % 2 == 0 ? minor : negated(type, minor));
      }
      const Register whole = determinant(type, x);
      const Register is_singular = build_.compare(kEqual, type, whole, zero);
      x = across(Op::divide, cofactors, {whole});
      for (Register& each : x)
        each = build_.undefined_if(is_singular, each, "inverts a matrix that is singular");
      return x;
    }
    default: return std::nullopt;
  }
}

std::optional<Registers> Lowering::glsl_packing(const Source& at) {
  const Word which = at[1];
  if (which < GLSLstd450PackSnorm4x8 || which > GLSLstd450UnpackDouble2x32) return std::nullopt;
  if (which == GLSLstd450PackDouble2x32) return build_.regrouped(parts(at[2]), 32, 64);
  if (which == GLSLstd450UnpackDouble2x32) return build_.regrouped(parts(at[2]), 64, 32);

  const auto is_any = [&](std::initializer_list<Word> names) {
    return std::ranges::count(names, which) > 0;
  };
  const bool is_half = is_any({GLSLstd450PackHalf2x16, GLSLstd450UnpackHalf2x16});
  const bool has_sign = is_any({GLSLstd450PackSnorm4x8, GLSLstd450PackSnorm2x16,
                                GLSLstd450UnpackSnorm4x8, GLSLstd450UnpackSnorm2x16});
  const u32 bits = is_any({GLSLstd450PackSnorm4x8, GLSLstd450PackUnorm4x8, GLSLstd450UnpackSnorm4x8,
                           GLSLstd450UnpackUnorm4x8})
                       ? 8
                       : 16;
  const Scalar field = is_half ? Scalar::f16 : integer_type(bits, has_sign);
  const Register largest =
      build_.number(Scalar::f32, static_cast<double>(low_mask(bits - (has_sign ? 1 : 0))));
  const auto clamped = [&](Register value) {
    const Register raised = build_.compute(Op::maximum, Scalar::f32,
                                           {value, build_.number(Scalar::f32, has_sign ? -1 : 0)});
    return build_.compute(Op::minimum, Scalar::f32, {raised, build_.number(Scalar::f32, 1)});
  };
  if (which >= GLSLstd450UnpackSnorm2x16) {
    Registers all = build_.regrouped(parts(at[2]), 32, bits);
    for (Register& each : all) {
      each = converted(Scalar::f32, field, each);
      if (!is_half) each = clamped(build_.compute(Op::divide, Scalar::f32, {each, largest}));
    }
    return all;
  }
  Registers all = parts(at[2]);
  for (Register& each : all) {
    each = is_half ? converted(field, Scalar::f32, each)
                   : build_.compute(
                         {.op = Op::convert,
                          .type = field,
                          .in = {arithmetic(Op::multiply, Scalar::f32, {clamped(each), largest})},
                          .from = Scalar::f32});
  }
  return build_.regrouped(all, bits, 32);
}

// modf and frexp: the fractions, and then the wholes or the exponents.
Registers Lowering::glsl_split(const Source& at) {
  const Word which = at[1];
  const Scalar type = scalar_in(at[2]);
  const bool has_pointer = which == GLSLstd450Modf || which == GLSLstd450Frexp;
  const Scalar second =
      has_pointer ? scalar(shader_.type_of(at[3]).element) : scalars(at.type).back();
  Registers firsts;
  Registers seconds;
  for (const Register x : parts(at[2])) {
    if (which == GLSLstd450Modf || which == GLSLstd450ModfStruct) {
      seconds.push_back(build_.compute(
          {.op = Op::round_to_whole, .type = type, .in = {x}, .rounding = Rounding::toward_zero}));
      // The fraction of an infinity is zero, and every fraction has the sign of the whole.
      const Register fraction =
          build_.select(build_.compare(kEqual, type, x, seconds.back()), build_.constant(type, 0),
                        arithmetic(Op::subtract, type, {x, seconds.back()}));
      const Register sign =
          build_.compute(Op::bit_and, type, {x, build_.constant(type, sign_bit_of(type))});
      firsts.push_back(build_.compute(Op::bit_or, type, {fraction, sign}));
      continue;
    }
    const auto of = [&](Function name) {
      return build_.compute({Op::function, type, {}, {x}, name});
    };
    const Register is_not_finite =
        build_.compare(kUnordered, type, build_.compute(Op::subtract, type, {x, x}), x);
    firsts.push_back(
        build_.undefined_if(is_not_finite, of(Function::fraction_of), "gives frexp() {}", x, type));
    seconds.push_back(build_.undefined_if(is_not_finite,
                                          build_.convert(second, type, of(Function::exponent_of)),
                                          "gives frexp() {}", x, type));
  }
  if (has_pointer) store(pointer(at[3]), std::exchange(seconds, {}));
  firsts.insert(firsts.end(), seconds.begin(), seconds.end());
  return firsts;
}

Registers Lowering::lower_glsl(const Source& at) {
  const Word which = at[1];
  if (which == GLSLstd450Modf || which == GLSLstd450ModfStruct || which == GLSLstd450Frexp ||
      which == GLSLstd450FrexpStruct)
    return glsl_split(at);
  if (auto packed = glsl_packing(at)) return *std::move(packed);
  const Scalar type = scalar(at.type);
  if (!is_float(type))
    return each_component(at, 2,
                          [&](const Registers& in) { return glsl_integer(which, type, in); });
  if (auto made = glsl_geometry(at)) return *std::move(made);
  return each_component(at, 2, [&](Registers in) {
    if (which == GLSLstd450Ldexp)
      in.at(1) = build_.compute({.op = Op::convert,
                                 .type = Scalar::i32,
                                 .in = {in.at(1)},
                                 .from = integer_type(bits_of(scalar_in(at[3])), true),
                                 .saturates = bits_of(scalar_in(at[3])) > 32});
    return glsl_float(which, type, in);
  });
}

}  // namespace lanewise::sim::spirv
