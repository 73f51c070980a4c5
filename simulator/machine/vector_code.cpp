#include "simulator/machine/vector_code.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace lanewise::sim {
namespace {

constexpr u32 kVector = RegisterFile::kVectorLanes;
using Code = VectorStep::Code;

template <class T>
using Vector = std::array<T, kVector>;

// By a bit for each lane.
constexpr auto kMasks = [] {
  std::array<Vector<u32>, 1 << kVector> all{};
  for (u32 i = 0; i < all.size() * kVector; ++i)
    all[i / kVector][i % kVector] = 0 - (i / kVector >> i % kVector & 1);
  return all;
}();

template <class T>
Vector<T> vector_at(const u32* row, u32 lane) {
  Vector<T> values;
  std::memcpy(values.data(), row + lane * (sizeof(T) / 4), sizeof values);
  return values;
}

// `Compute` takes three operands and the step's detail. Inactive lanes compute too, and keep their
// old value.
template <class Compute, class A, class B, class C>
bool run_on_lanes(u32* words, const VectorStep& step, const ActiveLanes& active) {
  using Out = decltype(Compute()(A(), B(), C(), 0U));
  using Bits = std::conditional_t<sizeof(Out) == 8, u64, u32>;
  const std::array offsets = step.offsets;
  const u32 detail = step.detail;
  for (u32 lane = active.begin, end = active.end; lane < end; lane += kVector) {
    const auto a = vector_at<A>(words + offsets[1], lane);
    const auto b = vector_at<B>(words + offsets[2], lane);
    const auto c = vector_at<C>(words + offsets[3], lane);
    const auto masks = vector_at<i32>(active.masks.data(), lane);
    auto out = vector_at<Bits>(words + offsets[0], lane);
    for (u32 i = 0; i < kVector; ++i) {
      const auto bits = std::bit_cast<Bits>(Compute()(a[i], b[i], c[i], detail));
      out[i] ^= (out[i] ^ bits) & static_cast<Bits>(masks[i]);
    }
    std::memcpy(words + offsets[0] + lane * (sizeof(Bits) / 4), out.data(), sizeof out);
  }
  return true;
}

// The code for `Compute`, if the instruction's registers have the widths that it takes.
template <class A, class B = A, class C = u32, class Compute>
Code code_for(const Instruction& instruction, Compute /*compute*/) {
  using Out = decltype(Compute()(A(), B(), C(), 0U));
  const std::array is_wide{sizeof(A) == 8, sizeof(B) == 8, sizeof(C) == 8};
  for (std::size_t i = 0; i < instruction.in.size(); ++i) {
    if (instruction.in[i].is_wide() != is_wide.at(i)) return nullptr;
  }
  return instruction.out[0].is_wide() == (sizeof(Out) == 8) ? run_on_lanes<Compute, A, B, C>
                                                            : nullptr;
}

#define LANEWISE_LANES(expression)                                                           \
  instruction, []([[maybe_unused]] auto a, [[maybe_unused]] auto b, [[maybe_unused]] auto c, \
                  [[maybe_unused]] u32 detail) { return expression; }

template <class T>
u32 outcome_bits(T a, T b) {
  const u32 ordered =
      (a < b ? kLess.bits : 0) | (a == b ? kEqual.bits : 0) | (a > b ? kGreater.bits : 0);
  return ordered == 0 ? kUnordered.bits : ordered;
}

template <class T>
Code comparison(const Instruction& instruction) {
  switch (instruction.get<Outcomes>().bits) {
    case kLess.bits: return code_for<T>(LANEWISE_LANES(u32{a < b}));
    case kEqual.bits: return code_for<T>(LANEWISE_LANES(u32{a == b}));
    case kGreater.bits: return code_for<T>(LANEWISE_LANES(u32{a > b}));
    case (kGreater | kEqual).bits: return code_for<T>(LANEWISE_LANES(u32{a >= b}));
    default: return code_for<T>(LANEWISE_LANES(u32{(outcome_bits(a, b) & detail) != 0}));
  }
}

// What is the same for every type of one size.
template <class T>
Code bitwise(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::copy: return code_for<T>(LANEWISE_LANES(a));
    case Op::bit_and: return code_for<T>(LANEWISE_LANES(a & b));
    case Op::bit_or: return code_for<T>(LANEWISE_LANES(a | b));
    case Op::bit_xor: return code_for<T>(LANEWISE_LANES(a ^ b));
    case Op::select: return code_for<u32, T, T>(LANEWISE_LANES(a != 0 ? b : c));
    default: return nullptr;
  }
}

// A fixed shift is a constant below the width, and is the step's detail.
template <class T>
Code integer_arithmetic(const Instruction& instruction, bool has_fixed_shift) {
  using Signed = std::make_signed_t<T>;
  constexpr u32 kBits = 8 * sizeof(T);
  const bool has_sign = is_signed(instruction.type);
  switch (instruction.op) {
    case Op::add: return code_for<T>(LANEWISE_LANES(a + b));
    case Op::subtract: return code_for<T>(LANEWISE_LANES(a - b));
    case Op::multiply: return code_for<T>(LANEWISE_LANES(a * b));
    case Op::compare:
      return has_sign ? comparison<Signed>(instruction) : comparison<T>(instruction);
    case Op::shift_left:
      return has_fixed_shift ? code_for<T, u32>(LANEWISE_LANES(a << detail))
                             : code_for<T, u32>(LANEWISE_LANES(b < kBits ? a << b : 0));
    case Op::shift_right:
      if (has_sign) return code_for<Signed, u32>(LANEWISE_LANES(a >> std::min(b, kBits - 1)));
      return has_fixed_shift ? code_for<T, u32>(LANEWISE_LANES(a >> detail))
                             : code_for<T, u32>(LANEWISE_LANES(b < kBits ? a >> b : 0));
    default: return nullptr;
  }
}

Code word_arithmetic(const Instruction& instruction) {
  const bool has_sign = is_signed(instruction.type);
  switch (instruction.op) {
    case Op::minimum:
      return has_sign ? code_for<i32>(LANEWISE_LANES(a < b ? a : b))
                      : code_for<u32>(LANEWISE_LANES(a < b ? a : b));
    case Op::maximum:
      return has_sign ? code_for<i32>(LANEWISE_LANES(a > b ? a : b))
                      : code_for<u32>(LANEWISE_LANES(a > b ? a : b));
    case Op::divide:
      return has_sign ? nullptr : code_for<u32>(LANEWISE_LANES(b == 0 ? ~0U : a / b));
    case Op::remainder:
      return has_sign ? nullptr : code_for<u32>(LANEWISE_LANES(b == 0 ? ~0U : a % b));
    case Op::count_ones: return code_for<u32>(LANEWISE_LANES(std::popcount(a)));
    case Op::count_leading_zeros: return code_for<u32>(LANEWISE_LANES(std::countl_zero(a)));
    default: return nullptr;
  }
}

u32 bits_with_one_nan(float value) {
  return value != value ? 0x7fffffff : std::bit_cast<u32>(value);
}

Code float_arithmetic(const Instruction& instruction) {
#define LANEWISE_FLOATS(expression) \
  code_for<float, float, float>(LANEWISE_LANES(bits_with_one_nan(expression)))
  switch (instruction.op) {
    case Op::add: return LANEWISE_FLOATS(a + b);
    case Op::subtract: return LANEWISE_FLOATS(a - b);
    case Op::multiply: return LANEWISE_FLOATS(a * b);
    case Op::divide: return LANEWISE_FLOATS(a / b);
    case Op::fma: return LANEWISE_FLOATS(std::fma(a, b, c));
    default: return nullptr;
  }
#undef LANEWISE_FLOATS
}

// Whether a float is not zero, and no larger than the least normal one.
bool has_tiny(const u32* row, const ActiveLanes& active) {
  u32 found = 0;
  for (u32 lane = active.begin; lane < active.end; ++lane)
    found |= u32{(row[lane] & 0x7fffffff) - 1 < 0x800000} & active.masks[lane];
  return found != 0;
}

// Flushing changes nothing unless something is tiny. Then the result is taken back, since it may
// have replaced an operand.
bool run_unless_tiny(u32* words, const VectorStep& step, const ActiveLanes& active) {
  const auto is_tiny = [&](u32 offset) { return has_tiny(words + offset, active); };
  if (std::any_of(step.offsets.begin() + 1, step.offsets.end(), is_tiny)) return false;
  PerLane<u32> before;
  u32* const out = words + step.offsets[0];
  std::copy(out + active.begin, out + active.end, before.begin());
  step.unflushed(words, step, active);
  if (!is_tiny(step.offsets[0])) return true;
  std::copy_n(before.begin(), active.end - active.begin, out + active.begin);
  return false;
}

Code conversion(const Instruction& instruction) {
  const Scalar from = instruction.from;
  const Scalar to = instruction.type;
  if (to == Scalar::f32 && instruction.rounding == Rounding::nearest_even) {
    if (from == Scalar::i32) return code_for<i32>(LANEWISE_LANES(static_cast<float>(a)));
    if (from == Scalar::u32) return code_for<u32>(LANEWISE_LANES(static_cast<float>(a)));
  }
  if (is_float(from) || is_float(to) || (is_signed(from) && bits_of(from) < 32)) return nullptr;
  if (bits_of(to) == 64) {
    return is_signed(from) ? code_for<i32>(LANEWISE_LANES(i64{a}))
                           : code_for<u32>(LANEWISE_LANES(u64{a & detail}));
  }
  return bits_of(from) == 64 ? code_for<u64>(LANEWISE_LANES(static_cast<u32>(a) & detail))
                             : code_for<u32>(LANEWISE_LANES(a & detail));
}

#undef LANEWISE_LANES

template <class T>
bool copy_if_defined(u32* words, const VectorStep& step, const ActiveLanes& active) {
  const auto copy = [](T a, u32, u32, u32) { return a; };
  return !lanes_with(words + step.offsets[2], active) &&
         run_on_lanes<decltype(copy), T, u32, u32>(words, step, active);
}

std::optional<u32> fixed_shift(const Instruction& instruction, const Program& program) {
  if (instruction.op != Op::shift_left && instruction.op != Op::shift_right) return std::nullopt;
  for (const auto& [held, amount] : program.constants) {
    if (held == instruction.in[1] && amount < bits_of(instruction.type))
      return static_cast<u32>(amount);
  }
  return std::nullopt;
}

void choose_code(const Instruction& instruction, const Program& program, VectorStep& step) {
  const Scalar type = instruction.type;
  const bool is_wide = instruction.out[0].is_wide();
  step.code = is_wide ? bitwise<u64>(instruction) : bitwise<u32>(instruction);
  if (step.code != nullptr || instruction.saturates || instruction.accuracy != Accuracy::rounded)
    return;
  if (instruction.op == Op::undefined_if) {
    step.code = is_wide ? copy_if_defined<u64> : copy_if_defined<u32>;
  } else if (instruction.op == Op::convert) {
    step.detail = static_cast<u32>(mask_of(type) & mask_of(instruction.from));
    step.code = conversion(instruction);
  } else if (type == Scalar::f32 && instruction.op == Op::compare) {
    if (!instruction.flushes) step.code = comparison<float>(instruction);
  } else if (type == Scalar::f32) {
    if (instruction.rounding == Rounding::nearest_even) step.code = float_arithmetic(instruction);
    if (step.code != nullptr && instruction.flushes)
      step.unflushed = std::exchange(step.code, run_unless_tiny);
  } else if (!is_float(type) && bits_of(type) >= 32) {
    const auto shift = fixed_shift(instruction, program);
    step.detail = shift.value_or(step.detail);
    step.code = bits_of(type) == 64 ? integer_arithmetic<u64>(instruction, shift.has_value())
                                    : integer_arithmetic<u32>(instruction, shift.has_value());
    if (step.code == nullptr && bits_of(type) == 32) step.code = word_arithmetic(instruction);
  }
}

}  // namespace

void ActiveLanes::set(Lanes wanted) {
  if (wanted == lanes) return;
  lanes = wanted;
  begin = wanted.first() / kVector * kVector;
  end = round_up(wanted.end(), kVector);
  for (u32 lane = begin; lane < end; lane += kVector) {
    std::memcpy(&masks[lane], &kMasks[(wanted.word(lane / 32) >> (lane % 32)) % kMasks.size()],
                sizeof kMasks[0]);
  }
}

VectorStep vector_step(const Instruction& instruction, const Program& program, u32 width) {
  VectorStep step{.detail = instruction.get<Outcomes>().bits};
  if (!is_computation(instruction.op)) return step;
  step.rows[0] = instruction.out[0].row();
  for (std::size_t i = 0; i < instruction.in.size(); ++i)
    step.rows.at(i + 1) = instruction.in[i].row();
  for (std::size_t i = 0; i < step.rows.size(); ++i)
    step.offsets.at(i) = step.rows.at(i) * RegisterFile::stride_for(width);
  choose_code(instruction, program, step);
  return step;
}

Lanes lanes_with(const u32* row, const ActiveLanes& active) {
  // Most conditions are the same in every lane.
  Vector<u32> any{};
  Vector<u32> any_not{};
  for (u32 lane = active.begin; lane < active.end; lane += kVector) {
    const auto values = vector_at<u32>(row, lane);
    const auto masks = vector_at<u32>(active.masks.data(), lane);
    for (u32 i = 0; i < kVector; ++i) {
      any[i] |= values[i] & masks[i];
      any_not[i] |= (values[i] == 0 ? ~0U : 0) & masks[i];
    }
  }
  if (any == Vector<u32>{}) return {};
  if (any_not == Vector<u32>{}) return active.lanes;
  return active.lanes.where([&](u32 lane) { return row[lane] != 0; });
}

}  // namespace lanewise::sim
