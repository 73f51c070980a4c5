// Part of vector_units.cpp: floats that are rounded to nearest, and their order.

HWY_INLINE Vector<u32> unless_nan(Vector<float> values, Vector<u32> bits, u32 nan) {
  return hn::IfThenElse(mask_as<u32>(hn::IsNaN(values)), all<u32>(nan), bits);
}

// Each format says how its bits become a number of the host, and back. The narrow ones have less
// than half of a float's digits, so rounding first to a float changes nothing, except in an fma.
struct F32 {
  using Bits = u32;
  static constexpr bool kMayDoubt = false;

  static HWY_INLINE Vector<float> decode(Vector<u32> bits) { return bits_as<float>(bits); }
  static HWY_INLINE Vector<u32> encode(Vector<float> values) {
    return unless_nan(values, bits_as<u32>(values), 0x7fffffff);
  }
};

struct FlushedF32 : F32 {
  static constexpr bool kMayDoubt = true;
  static constexpr u32 kLeastNormal = 0x00800000;

  static HWY_INLINE Vector<float> decode(Vector<u32> bits) {
    const auto is_tiny = hn::Eq(hn::And(bits, all<u32>(0x7f800000)), all<u32>(0));
    return bits_as<float>(hn::IfThenElse(is_tiny, hn::And(bits, all<u32>(0x80000000)), bits));
  }
  // What is rounded up to the least normal number may have to be flushed too.
  static HWY_INLINE Vector<u32> encode(Vector<float> values) {
    return doubted_where<u32>(hn::Eq(bits_as<u32>(hn::Abs(values)), all<u32>(kLeastNormal)),
                              F32::encode(decode(bits_as<u32>(values))));
  }
};

// Drops that many low bits, to nearest with ties to even.
template <int kDropped>
HWY_INLINE Vector<u32> rounded_off(Vector<u32> bits) {
  const auto is_odd = hn::And(hn::ShiftRight<kDropped>(bits), all<u32>(1));
  return hn::ShiftRight<kDropped>(hn::Add(hn::Add(bits, is_odd), all<u32>(low_mask(kDropped - 1))));
}

struct F16 : F32 {
  static constexpr u32 kRebias = (127 - 15) << 23;
  static constexpr u32 kInfinity = 0x7c00;

  static HWY_INLINE Vector<float> decode(Vector<u32> bits) {
    const auto magnitude = hn::And(bits, all<u32>(0x7fff));
    const auto normal = hn::Add(hn::ShiftLeft<13>(magnitude),
                                hn::IfThenElse(hn::Lt(magnitude, all<u32>(kInfinity)),
                                               all<u32>(kRebias), all<u32>(2 * kRebias)));
    const auto denormal =
        hn::Mul(hn::ConvertTo(kTag<float>, bits_as<i32>(magnitude)), all<float>(0x1p-24));
    return bits_as<float>(
        hn::Or(hn::IfThenElse(hn::Lt(magnitude, all<u32>(0x400)), bits_as<u32>(denormal), normal),
               hn::ShiftLeft<31>(hn::ShiftRight<15>(bits))));
  }
  // The last place of a half is that of a denormal.
  static HWY_INLINE Vector<u32> encode(Vector<float> values) {
    const auto size = hn::Abs(values);
    const auto half = all<float>(0.5);
    const auto denormal = hn::Sub(bits_as<u32>(hn::Add(size, half)), bits_as<u32>(half));
    const auto normal = hn::Min(rounded_off<13>(hn::Sub(bits_as<u32>(size), all<u32>(kRebias))),
                                all<u32>(kInfinity));
    const auto magnitude =
        hn::IfThenElse(mask_as<u32>(hn::Lt(size, all<float>(0x1p-14))), denormal, normal);
    return unless_nan(
        values, hn::Or(magnitude, hn::ShiftLeft<15>(hn::ShiftRight<31>(bits_as<u32>(values)))),
        0x7fff);
  }
};

struct Bf16 : F32 {
  static HWY_INLINE Vector<float> decode(Vector<u32> bits) {
    return bits_as<float>(hn::ShiftLeft<16>(bits));
  }
  static HWY_INLINE Vector<u32> encode(Vector<float> values) {
    return unless_nan(values, rounded_off<16>(bits_as<u32>(values)), 0x7fff);
  }
};

struct F64 {
  using Bits = u64;
  static constexpr bool kMayDoubt = true;

  static HWY_INLINE Vector<double> decode(Vector<u64> bits) { return bits_as<double>(bits); }
  static HWY_INLINE Vector<u64> encode(Vector<double> values) { return bits_unless_nan(values); }
};

template <class Format>
Run float_arithmetic(const RowCode& code) {
  using T = typename Format::Bits;
#define LANEWISE_FLOATS(...)                          \
  EachLane<T>::template code<Format::kMayDoubt>(code, \
                                                LANEWISE_LANES(T, Format::encode(__VA_ARGS__)))
  switch (code.instruction->op) {
    case Op::add: return LANEWISE_FLOATS(hn::Add(Format::decode(a), Format::decode(b)));
    case Op::subtract: return LANEWISE_FLOATS(hn::Sub(Format::decode(a), Format::decode(b)));
    case Op::multiply: return LANEWISE_FLOATS(hn::Mul(Format::decode(a), Format::decode(b)));
    case Op::divide: return LANEWISE_FLOATS(hn::Div(Format::decode(a), Format::decode(b)));
    case Op::square_root: return LANEWISE_FLOATS(hn::Sqrt(Format::decode(a)));
    case Op::fma: break;
    default: return nullptr;
  }
  if constexpr (std::is_same_v<Format, F16>) {
    return LANEWISE_FLOATS(
        odd_sum<float, u32>(hn::Mul(Format::decode(a), Format::decode(b)), Format::decode(c)));
  } else if constexpr (HWY_NATIVE_FMA && !std::is_same_v<Format, Bf16>) {
    return LANEWISE_FLOATS(hn::MulAdd(Format::decode(a), Format::decode(b), Format::decode(c)));
  } else {
    return nullptr;
  }
#undef LANEWISE_FLOATS
}

template <class To, class From>
Run recoding(const RowCode& code) {
  return EachLane<u32>::code(code, LANEWISE_LANES(u32, To::encode(From::decode(a))));
}

HWY_INLINE Run float_conversion(const RowCode& code) {
  const Scalar to = code.instruction->type;
  const Scalar from = code.instruction->from;
  if (code.instruction->flushes) return nullptr;
  if (from == Scalar::f32 && to == Scalar::f16) return recoding<F16, F32>(code);
  if (from == Scalar::f32 && to == Scalar::bf16) return recoding<Bf16, F32>(code);
  if (to != Scalar::f32) return nullptr;
  switch (from) {
    case Scalar::f16: return recoding<F32, F16>(code);
    case Scalar::bf16: return recoding<F32, Bf16>(code);
    case Scalar::i32:
      return EachLane<u32>::code(
          code, LANEWISE_LANES(u32, bits_as<u32>(hn::ConvertTo(kTag<float>, bits_as<i32>(a)))));
    case Scalar::u32:
      return EachLane<u32>::code(code,
                                 LANEWISE_LANES(u32, bits_as<u32>(hn::ConvertTo(kTag<float>, a))));
    default: return nullptr;
  }
}

// The bits of a float of any format are in the order of its magnitude.
template <class T>
struct Ordered {
  using Rank = std::make_signed_t<T>;

  HWY_INLINE Ordered(Vector<T> given, const RowCode& code)
      : sign(hn::And(given, all<T>(code.sign))), magnitude(bits_as<Rank>(hn::Xor(given, sign))) {
    magnitude = hn::IfThenZeroElse(hn::Lt(magnitude, all<Rank>(code.least_kept)), magnitude);
    is_nan = mask_as<T>(hn::Gt(magnitude, all<Rank>(code.highest)));
  }

  [[nodiscard]] HWY_INLINE Vector<T> bits() const { return hn::Or(sign, bits_as<T>(magnitude)); }
  [[nodiscard]] HWY_INLINE Vector<Rank> rank(Vector<Rank> if_negative) const {
    return hn::IfThenElse(mask_as<Rank>(hn::Eq(sign, all<T>(0))), magnitude, if_negative);
  }

  Vector<T> sign;
  Vector<Rank> magnitude;
  Mask<T> is_nan;
};

template <class T>
HWY_INLINE Vector<T> compared(Vector<T> a, Vector<T> b, const RowCode& code) {
  const Ordered<T> x(a, code);
  const Ordered<T> y(b, code);
  return hn::IfThenElse(
      hn::Or(x.is_nan, y.is_nan), all<T>(code.truth[3]),
      truth_of<T>(x.rank(hn::Neg(x.magnitude)), y.rank(hn::Neg(y.magnitude)), code));
}

// Here -0 is less than +0.
template <class T, bool kWantsLess>
HWY_INLINE Vector<T> extreme(Vector<T> a, Vector<T> b, const RowCode& code) {
  const Ordered<T> x(a, code);
  const Ordered<T> y(b, code);
  const auto x_rank = x.rank(hn::Not(x.magnitude));
  const auto y_rank = y.rank(hn::Not(y.magnitude));
  const auto wins = mask_as<T>(kWantsLess ? hn::Lt(x_rank, y_rank) : hn::Gt(x_rank, y_rank));
  return doubted_where<T>(
      hn::And(x.is_nan, y.is_nan),
      hn::IfThenElse(hn::AndNot(x.is_nan, hn::Or(wins, y.is_nan)), x.bits(), y.bits()));
}

template <class T>
Run float_order(const RowCode& code) {
  switch (code.instruction->op) {
    case Op::compare:
      return EachLane<T, u32, T>::code(code, LANEWISE_LANES(T, compared<T>(a, b, k)));
    case Op::minimum:
      return EachLane<T>::template code<true>(code, LANEWISE_LANES(T, extreme<T, true>(a, b, k)));
    case Op::maximum:
      return EachLane<T>::template code<true>(code, LANEWISE_LANES(T, extreme<T, false>(a, b, k)));
    default: return nullptr;
  }
}

HWY_INLINE bool involves_floats(const Instruction& instruction) {
  return is_float(instruction.type) ||
         (instruction.op == Op::convert && is_float(instruction.from));
}

HWY_INLINE Run on_floats(const RowCode& code) {
  const Instruction& instruction = *code.instruction;
  const Scalar type = instruction.type;
  if (instruction.accuracy != Accuracy::rounded) return nullptr;
  if (const Run run = type == Scalar::f64 ? float_order<u64>(code) : float_order<u32>(code))
    return run;
  if (instruction.rounding != Rounding::nearest_even || instruction.saturates) return nullptr;
  if (instruction.op == Op::convert) return float_conversion(code);
  if (instruction.flushes)
    return type == Scalar::f32 ? float_arithmetic<FlushedF32>(code) : nullptr;
  switch (type) {
    case Scalar::f32: return float_arithmetic<F32>(code);
    case Scalar::f16: return float_arithmetic<F16>(code);
    case Scalar::bf16: return float_arithmetic<Bf16>(code);
    case Scalar::f64: return float_arithmetic<F64>(code);
    default: return nullptr;
  }
}
