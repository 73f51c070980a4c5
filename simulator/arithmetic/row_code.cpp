#include "simulator/arithmetic/row_code.hpp"

#include <algorithm>
#include <cstring>

namespace lanewise::sim {

RowCode row_code(const Instruction& instruction, u32 lanes, const Access* access,
                 const VectorUnit& unit) {
  RowCode code{.lanes = lanes,
               .mask = mask_of(instruction.type),
               .instruction = &instruction,
               .access = access};
  const Scalar type = instruction.op == Op::convert ? instruction.from : instruction.type;
  const u32 lane_bits = std::max(bits_of(type), 32U);
  if (is_float(type)) {
    const FloatFormat& format = format_of(type);
    code.sign = format.sign_bit();
    code.highest = format.has_infinities ? format.overflow() : format.largest();
    code.least_kept = instruction.flushes ? u64{1} << format.fraction_bits : 0;
  } else if (is_signed(type)) {
    code.spare = lane_bits - bits_of(type);
  } else {
    code.sign = u64{1} << (lane_bits - 1);
    code.mask &= mask_of(type);
  }
  std::ranges::transform(
      std::array{kLess, kEqual, kGreater, kUnordered}, code.truth.begin(),
      [&](Outcomes outcome) { return outcome & instruction.get<Outcomes>() ? 1U : 0U; });

  code.run = unit.choose(code);
  if (code.run == nullptr) code.run = run_lane_by_lane;
  return code;
}

u64 evaluate_lane(const RowCode& code, const std::array<const u32*, 3>& in, std::size_t lane) {
  const Instruction& instruction = *code.instruction;
  std::array<u64, 3> values{};
  for (std::size_t i = 0; i < std::min(instruction.in.size(), in.size()); ++i) {
    const std::size_t words = instruction.in[i].is_wide() ? 2 : 1;
    std::memcpy(&values[i], in[i] + lane * words, words * sizeof(u32));
  }
  return instruction.op == Op::offset_of ? offset_in(*code.access, values[0], values[1])
                                         : evaluate(instruction, values[0], values[1], values[2]);
}

bool run_lane_by_lane(u32* out, const u32* a, const u32* b, const u32* c, const RowCode& code) {
  if (code.instruction->op == Op::undefined_if &&
      std::any_of(b, b + code.lanes, [](u32 holds) { return holds != 0; }))
    return false;
  const std::size_t words = code.instruction->out[0].is_wide() ? 2 : 1;
  for (std::size_t lane = 0; lane < code.lanes; ++lane) {
    const u64 bits = evaluate_lane(code, {a, b, c}, lane);
    std::memcpy(out + lane * words, &bits, words * sizeof(u32));
  }
  return true;
}

}  // namespace lanewise::sim
