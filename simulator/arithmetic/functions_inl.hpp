// Part of vector_units.cpp: what is worked out in doubles. That is functions, approximations,
// directed rounding, integer division and most conversions.

// A function's estimate is within this fraction of the value that the C library gives. Where that
// leaves the rounding open, the lane is in doubt. So is one that has a NaN.
constexpr double kEstimateError = 0x1p-40;

HWY_INLINE Doubles within(Doubles x, double low, double high, Doubles values) {
  return nan_unless(hn::And(hn::Ge(x, all<double>(low)), hn::Le(x, all<double>(high))), values);
}

HWY_INLINE Doubles of_positive(Doubles x, Doubles values) {
  return within(x, 0x1p-200, 0x1p200, values);
}

HWY_INLINE Doubles keeping_zero(Doubles x, Doubles values) {
  return hn::IfThenElse(hn::Eq(x, all<double>(0)), x, values);
}

// Far enough out, every format has only zero or infinity.
HWY_INLINE Doubles exponential(Doubles x) {
  return within(x, -HUGE_VAL, HUGE_VAL,
                hn::Exp(kTag<double>, hn::Clamp(x, all<double>(-130), all<double>(130))));
}

// Near a zero, the reduction of the argument leaves too few digits.
HWY_INLINE Doubles periodic(Doubles x, Doubles values) {
  const auto size = hn::Abs(x);
  return within(size, 0, 39000,
                nan_unless(hn::Ge(hn::Abs(values), hn::Mul(size, all<double>(0x1p-26))), values));
}

HWY_INLINE Doubles sine(Doubles x) {
  return keeping_zero(x, periodic(x, hn::Sin(kTag<double>, x)));
}
HWY_INLINE Doubles cosine(Doubles x) { return periodic(x, hn::Cos(kTag<double>, x)); }
HWY_INLINE Doubles logarithm(Doubles x) { return of_positive(x, hn::Log(kTag<double>, x)); }

// In floats, which divide several times as fast, and then by a step of Halley's method.
HWY_INLINE Doubles inverse_root(Doubles x) {
  const hn::Rebind<float, hn::ScalableTag<double>> floats;
  const auto guess =
      hn::PromoteTo(kTag<double>, hn::Div(hn::Set(floats, 1), hn::Sqrt(hn::DemoteTo(floats, x))));
  const auto miss = hn::NegMulAdd(hn::Mul(x, guess), guess, all<double>(1));
  return hn::MulAdd(hn::Mul(guess, miss), hn::MulAdd(miss, all<double>(0.375), all<double>(0.5)),
                    guess);
}

// There, x - x is -0.
HWY_INLINE Doubles directed_sum(Doubles a, Doubles b, Rounding rounding) {
  return rounding == Rounding::down ? hn::Neg(odd_sum<double, u64>(hn::Neg(a), hn::Neg(b)))
                                    : odd_sum<double, u64>(a, b);
}

HWY_INLINE Doubles whole_quotient(Doubles a, Doubles b) {
  return within(hn::Max(hn::Abs(a), hn::Abs(b)), 0, kLargestWhole, hn::Trunc(hn::Div(a, b)));
}

// Turns unrounded results into the bits of a format that is narrower than f64.
class Narrowing {
 public:
  HWY_INLINE explicit Narrowing(const Instruction& instruction)
      : instruction_(instruction),
        format_(format_of(instruction.type)),
        is_estimate_(instruction.op == Op::function) {
    if (instruction.accuracy != Accuracy::rounded) bound_ = error_bound(instruction);
  }

  [[nodiscard]] HWY_INLINE Vector<u64> rounded(Doubles values) const {
    const InUlps measured(values, format_);
    auto is_open = hn::IsNaN(values);
    if (is_estimate_) is_open = hn::Or(is_open, is_near_a_tie(measured, values));
    return finished(is_open, encoded(measured, values, format_, instruction_.rounding,
                                     instruction_.saturates && instruction_.op == Op::convert));
  }

  // As `approximated` in approximation.cpp. `x` is the first operand, and `a` and `b` are bits.
  [[nodiscard]] HWY_INLINE Vector<u64> approximated(Doubles values, Doubles x, Vector<u64> a,
                                                    Vector<u64> b) const {
    const InUlps measured(values, format_);
    const auto count = hn::Round(measured.count);
    const auto nearest = measured.bits(count, all<u64>(format_.overflow()));
    const auto magnitude = hn::And(nearest, all<u64>(format_.sign_bit() - 1));
    auto cannot_move = mask_as<double>(hn::Eq(magnitude, all<u64>(format_.overflow())));
    if (!bound_.moves_zero) cannot_move = hn::Or(cannot_move, hn::Eq(count, all<double>(0)));
    const auto stays =
        bound_.moves_exact ? cannot_move : hn::Or(cannot_move, hn::Eq(count, measured.count));

    const auto hash = hn::Mul(hn::Add(hn::Mul(a, all<u64>(3)), b), all<u64>(kDirectionHash));
    auto is_upward = mask_as<double>(hn::TestBit(hash, all<u64>(u64{1} << 63)));
    if (instruction_.errs_other_way) is_upward = hn::Not(is_upward);
    const auto error = error_at(x, values, measured.ulp);
    const InUlps moved(hn::Clamp(hn::Add(values, hn::IfThenElse(is_upward, error, hn::Neg(error))),
                                 all<double>(-bound_.most), all<double>(bound_.most)),
                       format_);
    const auto inward = hn::IfThenElse(is_upward, hn::Floor(moved.count), hn::Ceil(moved.count));

    auto is_open = hn::IsNaN(values);
    if (is_estimate_) {
      const auto is_near_a_step = hn::Or(measured.is_near(count, slack(values)),
                                         moved.is_near(hn::Round(moved.count), slack(values)));
      is_open = hn::Or(hn::Or(is_open, is_near_a_tie(measured, values)),
                       hn::AndNot(cannot_move, is_near_a_step));
    }
    return finished(is_open, hn::IfThenElse(mask_as<u64>(stays), nearest,
                                            moved.bits(inward, all<u64>(format_.largest()))));
  }

 private:
  static HWY_INLINE Doubles slack(Doubles values) {
    return hn::Mul(hn::Abs(values), all<double>(kEstimateError));
  }

  static HWY_INLINE Mask<double> is_near_a_tie(const InUlps& measured, Doubles values) {
    return measured.is_near(hn::Add(hn::Floor(measured.count), all<double>(0.5)), slack(values));
  }

  // As ErrorBound::at.
  [[nodiscard]] HWY_INLINE Doubles error_at(Doubles x, Doubles values, Doubles ulp) const {
    const auto size = hn::Min(hn::Abs(x), all<double>(ErrorBound::kLargestOperand));
    const auto is_inside =
        hn::And(hn::Ge(x, all<double>(bound_.low)), hn::Le(x, all<double>(bound_.high)));
    const auto ulps =
        hn::Add(all<double>(bound_.ulps), hn::Mul(all<double>(bound_.ulps_by_operand), size));
    return hn::Max(
        hn::Max(hn::Mul(ulps, ulp), hn::Mul(all<double>(bound_.relative), hn::Abs(values))),
        hn::Max(hn::IfThenElse(is_inside, all<double>(bound_.inside), all<double>(bound_.outside)),
                hn::Mul(all<double>(bound_.by_operand), size)));
  }

  [[nodiscard]] HWY_INLINE Vector<u64> finished(Mask<double> is_open, Vector<u64> bits) const {
    return doubted_where<u64>(mask_as<u64>(is_open),
                              instruction_.flushes ? flushed_bits(bits, format_) : bits);
  }

  const Instruction& instruction_;
  const FloatFormat format_;
  const bool is_estimate_;
  ErrorBound bound_;
};

// `x` has the first operand.
HWY_NOINLINE inline void narrow(const DoubleRow& results, const DoubleRow& x, u32* out,
                                const u32* a, const u32* b, const u32* c, const RowCode& code) {
  const Instruction& instruction = *code.instruction;
  const std::size_t lanes = code.lanes;
  const bool is_wide = instruction.out[0].is_wide();
  const auto each_vector = [&](const auto& bits_at) HWY_ATTR {
    for (std::size_t lane = 0; lane < lanes; lane += kLanes<u64>) {
      const auto bits = settled<u64>(bits_at(lane), lane, a, b, c, code);
      is_wide ? store<u64>(bits, out, lane) : store<u64, u32>(bits, out, lane);
    }
  };
  if (!is_float(instruction.type)) {
    return each_vector([&](std::size_t lane)
                           HWY_ATTR { return integer_bits(results.get(lane), instruction); });
  }
  if (is_wide)
    return each_vector([&](std::size_t lane)
                           HWY_ATTR { return bits_unless_nan(results.get(lane)); });
  const Narrowing narrowing(instruction);
  if (instruction.accuracy == Accuracy::rounded) {
    return each_vector([&](std::size_t lane)
                           HWY_ATTR { return narrowing.rounded(results.get(lane)); });
  }
  const bool has_second = instruction.in.size() > 1;
  each_vector([&](std::size_t lane) HWY_ATTR {
    return narrowing.approximated(results.get(lane), x.get(lane), load<u64, u32>(a, lane),
                                  has_second ? load<u64, u32>(b, lane) : all<u64>(0));
  });
}

template <std::size_t kOperands, class Compute>
bool run_in_doubles(u32* out, const u32* a, const u32* b, const u32* c, const RowCode& code) {
  const Instruction& instruction = *code.instruction;
  const Scalar type = instruction.op == Op::convert ? instruction.from : instruction.type;
  const std::array rows{a, b, c};
  std::array<DoubleRow, kOperands> in;
  for (std::size_t i = 0; i < kOperands; ++i) widen(rows[i], type, code, in[i]);
  DoubleRow results;
  const Rounding rounding = instruction.rounding;
  for (std::size_t lane = 0, lanes = code.lanes; lane < lanes; lane += kLanes<double>) {
    results.set(lane, Compute()(in[0].get(lane), in[1 % kOperands].get(lane),
                                in[2 % kOperands].get(lane), rounding));
  }
  narrow(results, in[0], out, a, b, c, code);
  return true;
}

template <std::size_t kOperands, class Compute>
Run in_doubles(Compute /*compute*/) {
  return run_in_doubles<kOperands, Compute>;
}

// The expression sees the operands as x, y and z, and the instruction's `rounding`.
#undef LANEWISE_DOUBLES
#define LANEWISE_DOUBLES(operands, ...)                                                      \
  in_doubles<operands>([](Doubles x, [[maybe_unused]] Doubles y, [[maybe_unused]] Doubles z, \
                          [[maybe_unused]] Rounding rounding) HWY_ATTR { return __VA_ARGS__; })

HWY_INLINE Run function_code(Function function) {
  switch (function) {
    case Function::exp: return LANEWISE_DOUBLES(1, exponential(x));
    case Function::exp2:
      return LANEWISE_DOUBLES(1, exponential(hn::Mul(x, all<double>(std::numbers::ln2))));
    case Function::log: return LANEWISE_DOUBLES(1, logarithm(x));
    case Function::log2:
      return LANEWISE_DOUBLES(1, hn::Mul(logarithm(x), all<double>(std::numbers::log2e)));
    case Function::pow: return LANEWISE_DOUBLES(2, exponential(hn::Mul(y, logarithm(x))));
    case Function::inverse_sqrt: return LANEWISE_DOUBLES(1, inverse_root(x));
    case Function::sin: return LANEWISE_DOUBLES(1, sine(x));
    case Function::cos: return LANEWISE_DOUBLES(1, cosine(x));
    case Function::tan: return LANEWISE_DOUBLES(1, hn::Div(sine(x), cosine(x)));
    case Function::atan:
      return LANEWISE_DOUBLES(1,
                              keeping_zero(x, of_positive(hn::Abs(x), hn::Atan(kTag<double>, x))));
    case Function::tanh:
      return LANEWISE_DOUBLES(1,
                              keeping_zero(x, of_positive(hn::Abs(x), hn::Tanh(kTag<double>, x))));
    default: return nullptr;
  }
}

HWY_INLINE Run narrow_float_code(const Instruction& instruction) {
  const bool is_rounded = instruction.accuracy == Accuracy::rounded;
  switch (instruction.op) {
    case Op::divide: return LANEWISE_DOUBLES(2, hn::Div(x, y));
    case Op::square_root: return LANEWISE_DOUBLES(1, hn::Sqrt(x));
    case Op::function:
      return is_rounded && instruction.rounding != Rounding::nearest_even
                 ? nullptr
                 : function_code(instruction.get<Function>());
    default: break;
  }
  switch (is_rounded ? instruction.op : Op::copy) {
    case Op::add: return LANEWISE_DOUBLES(2, directed_sum(x, y, rounding));
    case Op::subtract: return LANEWISE_DOUBLES(2, directed_sum(x, hn::Neg(y), rounding));
    case Op::multiply: return LANEWISE_DOUBLES(2, hn::Mul(x, y));
    case Op::fma: return LANEWISE_DOUBLES(3, directed_sum(hn::Mul(x, y), z, rounding));
    default: return nullptr;
  }
}

HWY_INLINE Run integer_code_in_doubles(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::divide: return LANEWISE_DOUBLES(2, whole_quotient(x, y));
    case Op::remainder: return LANEWISE_DOUBLES(2, hn::Sub(x, hn::Mul(whole_quotient(x, y), y)));
    default: break;
  }
  switch (instruction.saturates && bits_of(instruction.type) < 64 ? instruction.op : Op::copy) {
    case Op::add: return LANEWISE_DOUBLES(2, hn::Add(x, y));
    case Op::subtract: return LANEWISE_DOUBLES(2, hn::Sub(x, y));
    default: return nullptr;
  }
}

HWY_INLINE Run through_doubles(const Instruction& instruction) {
  const Scalar to = instruction.type;
  const Scalar from = instruction.op == Op::convert ? instruction.from : to;
  const auto fits = [](Register held, Scalar type) {
    return held.is_wide() == (bits_of(type) == 64);
  };
  if (!fits(instruction.out[0], to) || std::ranges::any_of(instruction.in, [&](Register held) {
        return held.row() != 0 && !fits(held, from);
      }))
    return nullptr;

  if (instruction.op == Op::convert) {
    const bool is_exact_or_nearest =
        is_float(from) || bits_of(from) < 64 || instruction.rounding == Rounding::nearest_even;
    const bool wraps = !is_float(from) && !is_float(to) && !instruction.saturates;
    return wraps || (to == Scalar::f64 && !is_exact_or_nearest) ? nullptr : LANEWISE_DOUBLES(1, x);
  }
  if (!is_float(to)) return integer_code_in_doubles(instruction);
  if (instruction.op == Op::round_to_whole) return LANEWISE_DOUBLES(1, whole(x, rounding));
  return to == Scalar::f64 ? nullptr : narrow_float_code(instruction);
}
