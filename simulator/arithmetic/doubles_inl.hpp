// Part of vector_units.cpp: rows of any type as vectors of doubles, and back with any rounding.

using Doubles = Vector<double>;
struct alignas(64) DoubleRow : std::array<double, kLongestRow> {
  [[nodiscard]] HWY_INLINE Doubles get(std::size_t lane) const {
    return hn::Load(kTag<double>, data() + lane);
  }
  HWY_INLINE void set(std::size_t lane, Doubles values) {
    hn::Store(values, kTag<double>, data() + lane);
  }
};

// Added to a whole number of less than kLargestWhole, it leaves that in the low bits.
constexpr double kWholeBias = 0x1.8p52;
constexpr double kLargestWhole = 0x1p51;

constexpr double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<u64>(1023 + exponent) << 52);
}

HWY_INLINE Doubles from_whole(Vector<u64> values) {
  const auto bias = all<double>(kWholeBias);
  return hn::Sub(bits_as<double>(hn::Add(values, bits_as<u64>(bias))), bias);
}

HWY_INLINE Vector<u64> to_whole(Doubles values) {
  const auto bias = all<double>(kWholeBias);
  return hn::Sub(bits_as<u64>(hn::Add(values, bias)), bits_as<u64>(bias));
}

// With the sign of its low `bits`.
HWY_INLINE Vector<u64> extended(Vector<u64> values, u32 bits) {
  const auto sign = all<u64>(u64{1} << (bits - 1));
  return hn::Sub(hn::Xor(hn::And(values, all<u64>(low_mask(bits))), sign), sign);
}

HWY_INLINE Doubles nan_unless(Mask<double> holds, Doubles values) {
  return hn::IfThenElse(holds, values, hn::NaN(kTag<double>));
}

HWY_INLINE Vector<u64> bits_unless_nan(Doubles values) {
  return doubted_where<u64>(mask_as<u64>(hn::IsNaN(values)), bits_as<u64>(values));
}

// An inexact sum gets an odd last bit, so that it can be rounded again.
template <class T, class Bits>
HWY_INLINE Vector<T> odd_sum(Vector<T> a, Vector<T> b) {
  const auto sum = hn::Add(a, b);
  const auto b_part = hn::Sub(sum, a);
  const auto error = hn::Add(hn::Sub(a, hn::Sub(sum, b_part)), hn::Sub(b, b_part));
  const auto is_too_large = hn::ShiftRight<8 * sizeof(T) - 1>(bits_as<Bits>(hn::Xor(sum, error)));
  const auto odd = hn::Or(hn::Sub(bits_as<Bits>(sum), is_too_large), all<Bits>(1));
  return hn::IfThenElse(hn::Gt(hn::Abs(error), all<T>(0)), bits_as<T>(odd), sum);
}

HWY_INLINE Doubles whole(Doubles values, Rounding rounding) {
  switch (rounding) {
    case Rounding::nearest_even: return hn::Round(values);
    case Rounding::toward_zero: return hn::Trunc(values);
    case Rounding::down: return hn::Floor(values);
    case Rounding::up: return hn::Ceil(values);
    case Rounding::nearest_away: break;
  }
  const auto kept = hn::Trunc(values);
  return hn::IfThenElse(hn::Ge(hn::Abs(hn::Sub(values, kept)), all<double>(0.5)),
                        hn::Add(kept, hn::CopySign(all<double>(1), values)), kept);
}

HWY_INLINE Doubles decoded(Vector<u64> bits, const FloatFormat& format) {
  const auto magnitude = hn::And(bits, all<u64>(format.sign_bit() - 1));
  const auto normal = hn::Add(hn::ShiftLeftSame(magnitude, 52 - format.fraction_bits),
                              bits_as<u64>(all<double>(power_of_two(format.least_exponent() - 1))));
  const auto denormal =
      hn::Mul(from_whole(magnitude),
              all<double>(power_of_two(format.least_exponent() - format.fraction_bits)));
  const auto is_below = [&](u64 bound) HWY_ATTR {
    return mask_as<double>(hn::Lt(magnitude, all<u64>(bound)));
  };
  auto size =
      hn::IfThenElse(is_below(u64{1} << format.fraction_bits), denormal, bits_as<double>(normal));
  size = hn::IfThenElse(is_below(format.overflow()), size, all<double>(HUGE_VAL));
  size = nan_unless(is_below(format.overflow() + (format.has_infinities ? 1 : 0)), size);
  return hn::CopySignToAbs(size, bits_as<double>(hn::ShiftLeftSame(
                                     bits, 63 - format.exponent_bits - format.fraction_bits)));
}

HWY_INLINE Doubles integers_at(const u32* row, std::size_t lane, Scalar type, bool to_nearest) {
  if (bits_of(type) < 64) {
    const auto bits = load<u64, u32>(row, lane);
    return from_whole(is_signed(type) ? extended(bits, bits_of(type))
                                      : hn::And(bits, all<u64>(mask_of(type))));
  }
  const auto bits = load<u64>(row, lane);
  const auto top = hn::ShiftRight<32>(bits);
  const auto high =
      hn::Mul(from_whole(is_signed(type) ? extended(top, 32) : top), all<double>(0x1p32));
  const auto low = from_whole(hn::And(bits, all<u64>(low_mask(32))));
  return to_nearest ? hn::Add(high, low) : odd_sum<double, u64>(high, low);
}

// Exact, but for integers of over 53 bits.
HWY_NOINLINE inline void widen(const u32* row, Scalar type, const RowCode& code, DoubleRow& to) {
  const std::size_t lanes = code.lanes;
  if (!is_float(type)) {
    const bool is_final = code.instruction->type == Scalar::f64;
    for (std::size_t lane = 0; lane < lanes; lane += kLanes<double>)
      to.set(lane, integers_at(row, lane, type, is_final));
    return;
  }
  const FloatFormat format = format_of(type);
  const hn::Rebind<float, hn::ScalableTag<double>> floats;
  const auto least_kept =
      all<double>(code.instruction->flushes ? power_of_two(format.least_exponent()) : 0);
  for (std::size_t lane = 0; lane < lanes; lane += kLanes<double>) {
    const Doubles values =
        type == Scalar::f32
            ? hn::PromoteTo(kTag<double>,
                            hn::LoadU(floats, reinterpret_cast<const float*>(row) + lane))
        : type == Scalar::f64 ? bits_as<double>(load<u64>(row, lane))
                              : decoded(load<u64, u32>(row, lane), format);
    to.set(lane, hn::IfThenElse(hn::Lt(hn::Abs(values), least_kept),
                                hn::And(values, hn::SignBit(kTag<double>)), values));
  }
}

// Doubles, measured in the last place of a narrower format.
class InUlps {
 public:
  HWY_INLINE InUlps(Doubles values, const FloatFormat& format) : format_(format), values_(values) {
    constexpr double kBeyondEveryFormat = 0x1p200;
    const auto size = hn::Min(hn::Abs(values), all<double>(kBeyondEveryFormat));
    binade_ = hn::Max(hn::And(size, all<double>(HUGE_VAL)), least_normal());
    ulp = hn::Mul(binade_, all<double>(power_of_two(-format.fraction_bits)));
    per_ulp_ = bits_as<double>(hn::Sub(all<u64>(u64{2046} << 52), bits_as<u64>(ulp)));
    count = hn::CopySignToAbs(hn::Mul(size, per_ulp_), values);
  }

  // Whether the count is within `slack`, a distance between values, of `mark`.
  [[nodiscard]] HWY_INLINE Mask<double> is_near(Doubles mark, Doubles slack) const {
    return hn::Lt(hn::Abs(hn::Sub(count, mark)), hn::Mul(slack, per_ulp_));
  }

  // The format's bits for a count that has been made whole. They have at most the magnitude `most`.
  [[nodiscard]] HWY_INLINE Vector<u64> bits(Doubles kept, Vector<u64> most) const {
    const auto exponent = hn::ShiftRightSame(
        hn::Sub(bits_as<u64>(binade_), bits_as<u64>(least_normal())), 52 - format_.fraction_bits);
    const auto magnitude = hn::Add(exponent, to_whole(hn::Abs(kept)));
    const auto sign = hn::ShiftLeftSame(hn::ShiftRight<63>(bits_as<u64>(values_)),
                                        format_.exponent_bits + format_.fraction_bits);
    return hn::Or(sign, bits_as<u64>(hn::Min(bits_as<i64>(magnitude), bits_as<i64>(most))));
  }

  Doubles count;
  Doubles ulp;

 private:
  [[nodiscard]] HWY_INLINE Doubles least_normal() const {
    return all<double>(power_of_two(format_.least_exponent()));
  }

  const FloatFormat& format_;
  Doubles values_;
  Doubles binade_;  // the power of two that is next below
  Doubles per_ulp_;
};

// As from_double.
HWY_INLINE Vector<u64> encoded(const InUlps& measured, Doubles values, const FloatFormat& format,
                               Rounding rounding, bool saturates) {
  auto most = all<u64>(saturates ? format.largest() : format.overflow());
  if (rounding != Rounding::nearest_even && rounding != Rounding::nearest_away) {
    // A number that is rounded toward zero does not overflow.
    const auto is_within =
        hn::And(hn::Gt(values, all<double>(rounding == Rounding::down ? 0 : -HUGE_VAL)),
                hn::Lt(values, all<double>(rounding == Rounding::up ? 0 : HUGE_VAL)));
    most = hn::IfThenElse(mask_as<u64>(is_within), all<u64>(format.largest()), most);
  }
  return measured.bits(whole(measured.count, rounding), most);
}

// What is rounded up to the least normal number may have to be flushed too.
HWY_INLINE Vector<u64> flushed_bits(Vector<u64> bits, const FloatFormat& format) {
  const auto sign = hn::And(bits, all<u64>(format.sign_bit()));
  const auto least_normal = all<u64>(u64{1} << format.fraction_bits);
  const auto magnitude = hn::Xor(bits, sign);
  return doubted_where<u64>(hn::Eq(magnitude, least_normal),
                            hn::IfThenElse(hn::Lt(magnitude, least_normal), sign, bits));
}

HWY_INLINE Vector<u64> integer_bits(Doubles values, const Instruction& instruction) {
  const Scalar type = instruction.type;
  auto kept = whole(values, instruction.rounding);
  if (instruction.op != Op::divide && instruction.op != Op::remainder) {
    const double end = power_of_two(static_cast<int>(bits_of(type)) - (is_signed(type) ? 1 : 0));
    kept = hn::Clamp(kept, all<double>(is_signed(type) ? -end : 0), all<double>(end - 1));
  }
  const auto is_rare = hn::Or(hn::IsNaN(values), hn::Ge(hn::Abs(kept), all<double>(kLargestWhole)));
  return doubted_where<u64>(mask_as<u64>(is_rare),
                            hn::And(to_whole(kept), all<u64>(mask_of(type))));
}
