// Part of vector_units.cpp: integers. Those of 8 and 16 bits share the code for 32.

template <class T>
using Signed = std::make_signed_t<T>;
template <class T>
constexpr int kBits = 8 * sizeof(T);

template <class T>
HWY_INLINE Vector<T> narrowed(Vector<T> values, const RowCode& code) {
  return hn::And(values, all<T>(code.mask));
}

template <class T>
HWY_INLINE Vector<T> raised(Vector<T> values, const RowCode& code) {
  return hn::ShiftLeftSame(values, static_cast<int>(code.spare));
}

template <class T>
HWY_INLINE Vector<Signed<T>> sign_extended(Vector<T> values, const RowCode& code) {
  return hn::ShiftRightSame(bits_as<Signed<T>>(raised<T>(values, code)),
                            static_cast<int>(code.spare));
}

// Signed numbers in the order of the values.
template <class T>
HWY_INLINE Vector<Signed<T>> ranks(Vector<T> values, const RowCode& code) {
  return bits_as<Signed<T>>(hn::Xor(raised<T>(values, code), all<T>(code.sign)));
}

template <class T>
HWY_INLINE Mask<T> is_less(Vector<T> a, Vector<T> b, const RowCode& code) {
  return mask_as<T>(hn::Lt(ranks<T>(a, code), ranks<T>(b, code)));
}

template <class T>
HWY_INLINE Vector<T> unless_shifted_out(Vector<T> amounts, Vector<T> shifted) {
  return hn::IfThenElseZero(hn::Lt(amounts, all<T>(kBits<T>)), shifted);
}

template <class T>
HWY_INLINE Vector<T> shifted_with_sign(Vector<T> a, Vector<T> b, const RowCode& code) {
  const auto amounts = bits_as<Signed<T>>(hn::Min(b, all<T>(kBits<T> - 1)));
  return narrowed<T>(bits_as<T>(hn::Shr(sign_extended<T>(a, code), amounts)), code);
}

// Of the low halves of each lane.
HWY_INLINE Vector<u64> low_product(Vector<u64> a, Vector<u64> b) {
  return hn::MulEven(bits_as<u32>(a), bits_as<u32>(b));
}

HWY_INLINE Vector<u32> high_product(Vector<u32> a, Vector<u32> b) {
  const auto even = hn::MulEven(a, b);
  const auto odd =
      low_product(hn::ShiftRight<32>(bits_as<u64>(a)), hn::ShiftRight<32>(bits_as<u64>(b)));
  return hn::OddEven(bits_as<u32>(odd), bits_as<u32>(hn::ShiftRight<32>(even)));
}

HWY_INLINE Vector<u64> high_product(Vector<u64> a, Vector<u64> b) {
  const auto a_high = hn::ShiftRight<32>(a);
  const auto b_high = hn::ShiftRight<32>(b);
  const auto first = hn::Add(low_product(a_high, b), hn::ShiftRight<32>(low_product(a, b)));
  const auto second = hn::Add(low_product(a, b_high), hn::And(first, all<u64>(low_mask(32))));
  return hn::Add(low_product(a_high, b_high),
                 hn::Add(hn::ShiftRight<32>(first), hn::ShiftRight<32>(second)));
}

// Taken as unsigned, a negative factor adds the other factor to the high half.
template <class T>
HWY_INLINE Vector<T> signed_high_product(Vector<T> a, Vector<T> b, const RowCode& code) {
  const auto x = bits_as<Signed<T>>(raised<T>(a, code));
  const auto y = sign_extended<T>(b, code);
  const auto excess =
      hn::Add(hn::And(hn::BroadcastSignBit(x), y), hn::And(hn::BroadcastSignBit(y), x));
  return narrowed<T>(hn::Sub(high_product(bits_as<T>(x), bits_as<T>(y)), bits_as<T>(excess)), code);
}

template <class T>
HWY_INLINE Vector<T> leading_zeros(Vector<T> values, const RowCode& code) {
  for (int gap = 1; gap < kBits<T>; gap *= 2)
    values = hn::Or(values, hn::ShiftRightSame(values, gap));
  return hn::PopulationCount(hn::AndNot(values, all<T>(code.mask)));
}

template <class T>
HWY_INLINE Vector<T> reversed(Vector<T> values, const RowCode& code) {
  T lower = ~T{0};
  for (int gap = kBits<T> / 2; gap > 0; gap /= 2) {
    lower ^= lower << gap;
    values = hn::Or(hn::And(hn::ShiftRightSame(values, gap), all<T>(lower)),
                    hn::ShiftLeftSame(hn::And(values, all<T>(lower)), gap));
  }
  return hn::ShiftRightSame(values, std::countl_zero(static_cast<T>(code.mask)));
}

// As offset_in.
HWY_INLINE Vector<u64> offsets(Vector<u64> base, Vector<u64> index, const Access& access) {
  auto result = hn::Add(base, hn::Mul(index, all<u64>(access.stride)));
  if (access.count != 0) {
    result = hn::IfThenElse(hn::Lt(index, all<u64>(access.count)), result,
                            hn::Or(index, all<u64>(kStrayOffset | access.count << 32)));
  }
  if (access.region == kNone) return result;
  return hn::IfThenElse(hn::TestBit(base, all<u64>(kStrayOffset)), base, result);
}

template <class T>
Run integer_code(const RowCode& code) {
  using Lanes = EachLane<T>;
  using Shifts = EachLane<T, T, T, u32>;
  const Scalar type = code.instruction->type;
  switch (code.instruction->op) {
    case Op::add: return Lanes::code(code, LANEWISE_LANES(T, narrowed<T>(hn::Add(a, b), k)));
    case Op::subtract: return Lanes::code(code, LANEWISE_LANES(T, narrowed<T>(hn::Sub(a, b), k)));
    case Op::multiply: return Lanes::code(code, LANEWISE_LANES(T, narrowed<T>(hn::Mul(a, b), k)));
    case Op::multiply_high:
      if (is_signed(type))
        return Lanes::code(code, LANEWISE_LANES(T, signed_high_product<T>(a, b, k)));
      return Lanes::code(
          code,
          LANEWISE_LANES(T, high_product(hn::ShiftLeftSame(a, std::countl_zero(T(k.mask))), b)));
    case Op::minimum:
      return Lanes::code(code, LANEWISE_LANES(T, hn::IfThenElse(is_less<T>(a, b, k), a, b)));
    case Op::maximum:
      return Lanes::code(code, LANEWISE_LANES(T, hn::IfThenElse(is_less<T>(b, a, k), a, b)));
    case Op::shift_left:
      return Shifts::code(
          code, LANEWISE_LANES(T, unless_shifted_out<T>(b, narrowed<T>(hn::Shl(a, b), k))));
    case Op::shift_right:
      return is_signed(type)
                 ? Shifts::code(code, LANEWISE_LANES(T, shifted_with_sign<T>(a, b, k)))
                 : Shifts::code(code, LANEWISE_LANES(T, unless_shifted_out<T>(b, hn::Shr(a, b))));
    case Op::count_ones: return Lanes::code(code, LANEWISE_LANES(T, hn::PopulationCount(a)));
    case Op::count_leading_zeros:
      return Lanes::code(code, LANEWISE_LANES(T, leading_zeros<T>(a, k)));
    case Op::reverse_bits: return Lanes::code(code, LANEWISE_LANES(T, reversed<T>(a, k)));
    case Op::compare:
      return EachLane<T, u32, T>::code(
          code, LANEWISE_LANES(T, truth_of<T>(ranks<T>(a, k), ranks<T>(b, k), k)));
    default: return nullptr;
  }
}

HWY_INLINE Run integer_conversion(const RowCode& code) {
  const Instruction& instruction = *code.instruction;
  const auto keep_low_bits = LANEWISE_LANES(u64, narrowed<u64>(a, k));
  if (bits_of(instruction.from) == 64) {
    return bits_of(instruction.type) == 64 ? EachLane<u64>::code(code, keep_low_bits)
                                           : EachLane<u64, u32>::code(code, keep_low_bits);
  }
  if (bits_of(instruction.type) < 64) {
    return EachLane<u32>::code(
        code, LANEWISE_LANES(u32, narrowed<u32>(bits_as<u32>(sign_extended<u32>(a, k)), k)));
  }
  using Widening = EachLane<u64, u64, u32>;
  if (!is_signed(instruction.from)) return Widening::code(code, keep_low_bits);
  return Widening::code(code, LANEWISE_LANES(u64, extended(a, 32 - k.spare)));
}

HWY_INLINE Run on_integers(const RowCode& code) {
  const Instruction& instruction = *code.instruction;
  if (instruction.saturates) return nullptr;
  if (instruction.op == Op::convert) return integer_conversion(code);
  if (instruction.op == Op::offset_of)
    return EachLane<u64, u64, u64, u32>::code(code, LANEWISE_LANES(u64, offsets(a, b, *k.access)));
  return bits_of(instruction.type) == 64 ? integer_code<u64>(code) : integer_code<u32>(code);
}
