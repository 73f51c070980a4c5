// Part of vector_units.cpp: from an expression on vectors to the code for a row.

using Run = RowCode::Run;

template <class To, class V>
HWY_INLINE Vector<To> bits_as(V values) {
  return hn::BitCast(kTag<To>, values);
}

template <class To, class M>
HWY_INLINE Mask<To> mask_as(M mask) {
  return hn::RebindMask(kTag<To>, mask);
}

// A lane with every bit set is in doubt, and `evaluate` gives its result. So vector code need not
// know the rare cases.
template <class T>
HWY_INLINE Vector<T> doubted_where(Mask<T> is_rare, Vector<T> results) {
  return hn::IfThenElse(is_rare, all<T>(~T{0}), results);
}

template <class T>
HWY_NOINLINE void settle(T* results, std::size_t first, const std::array<const u32*, 3>& in,
                         const RowCode& code) {
  for (std::size_t i = 0; i < kLanes<T>; ++i) {
    if (results[i] == ~T{0}) results[i] = static_cast<T>(evaluate_lane(code, in, first + i));
  }
}

template <class T>
HWY_INLINE Vector<T> settled(Vector<T> results, std::size_t first, const u32* a, const u32* b,
                             const u32* c, const RowCode& code) {
  if (HWY_LIKELY(hn::AllFalse(kTag<T>, hn::Eq(results, all<T>(~T{0}))))) return results;
  std::array<T, kLanes<T>> each;
  hn::StoreU(results, kTag<T>, each.data());
  settle(each.data(), first, {a, b, c}, code);
  return hn::LoadU(kTag<T>, each.data());
}

// The rows of the result and of the operands have these types, and the work is done in lanes of T.
template <class T, class Out = T, class A = T, class B = A, class C = B>
struct EachLane {
  template <class Compute, bool kMayDoubt>
  static bool run(u32* out, const u32* a, const u32* b, const u32* c, const RowCode& code) {
    const std::size_t lanes = code.lanes;
    std::size_t lane = 0;
    do {
      Vector<T> results =
          Compute()(load<T, A>(a, lane), load<T, B>(b, lane), load<T, C>(c, lane), code);
      if constexpr (kMayDoubt) results = settled<T>(results, lane, a, b, c, code);
      store<T, Out>(results, out, lane);
    } while ((lane += kLanes<T>) < lanes);
    return true;
  }

  // Row 0 holds zeros of either width.
  static bool fits(const Instruction& instruction) {
    constexpr std::array kSizes{sizeof(A), sizeof(B), sizeof(C)};
    for (std::size_t i = 0; i < std::min(instruction.in.size(), kSizes.size()); ++i) {
      if (instruction.in[i].row() != 0 && instruction.in[i].is_wide() != (kSizes[i] == 8))
        return false;
    }
    return instruction.out[0].is_wide() == (sizeof(Out) == 8);
  }

  // Null if the instruction's registers have other widths.
  template <bool kMayDoubt = false, class Compute>
  static Run code(const RowCode& wanted, Compute /*compute*/) {
    return fits(*wanted.instruction) ? run<Compute, kMayDoubt> : nullptr;
  }
};

// The expression sees the operands as a, b and c, and the RowCode as k.
#undef LANEWISE_LANES
#define LANEWISE_LANES(T, ...)                                                                 \
  []([[maybe_unused]] Vector<T> a, [[maybe_unused]] Vector<T> b, [[maybe_unused]] Vector<T> c, \
     [[maybe_unused]] const RowCode& k) HWY_ATTR { return __VA_ARGS__; }

// 1 or 0, from signed numbers that are in the order of the operands.
template <class T, class Keys>
HWY_INLINE Vector<T> truth_of(Keys a, Keys b, const RowCode& code) {
  const auto unless_less =
      hn::IfThenElse(mask_as<T>(hn::Gt(a, b)), all<T>(code.truth[2]), all<T>(code.truth[1]));
  return hn::IfThenElse(mask_as<T>(hn::Lt(a, b)), all<T>(code.truth[0]), unless_less);
}

template <class T>
bool copy_if_defined(u32* out, const u32* a, const u32* b, const u32* /*c*/, const RowCode& code) {
  const std::size_t lanes = code.lanes;
  auto conditions = all<u32>(0);
  for (std::size_t lane = 0; lane < lanes; lane += kLanes<u32>)
    conditions = hn::Or(conditions, load<u32>(b, lane));
  if (!hn::AllTrue(kTag<u32>, hn::Eq(conditions, all<u32>(0)))) return false;
  for (std::size_t lane = 0; lane < lanes; lane += kLanes<T>) store<T>(load<T>(a, lane), out, lane);
  return true;
}

// What is the same for every type that fills lanes of T.
template <class T>
Run on_bits(const RowCode& code) {
  using Lanes = EachLane<T>;
  const Instruction& instruction = *code.instruction;
  switch (instruction.op) {
    case Op::copy: return Lanes::code(code, LANEWISE_LANES(T, a));
    case Op::bit_and: return Lanes::code(code, LANEWISE_LANES(T, hn::And(a, b)));
    case Op::bit_or: return Lanes::code(code, LANEWISE_LANES(T, hn::Or(a, b)));
    case Op::bit_xor: return Lanes::code(code, LANEWISE_LANES(T, hn::Xor(a, b)));
    case Op::select:
      return EachLane<T, T, u32, T>::code(
          code, LANEWISE_LANES(T, hn::IfThenElse(hn::Eq(a, all<T>(0)), c, b)));
    case Op::undefined_if:
      return instruction.in[0].is_wide() == (sizeof(T) == 8) ? copy_if_defined<T> : nullptr;
    default: return nullptr;
  }
}
