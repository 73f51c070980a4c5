#include "simulator/machine/vector_code.hpp"

#include <cstring>

namespace lanewise::sim {
namespace {

// Rows are shared, so an idle lane often holds a small integer. As a float that is a denormal,
// which a processor multiplies a hundred times as slowly.
bool depends_on_values(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::copy:
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor:
    case Op::select:
    case Op::compare: return false;
    case Op::divide:
    case Op::remainder:
    case Op::undefined_if: return true;
    default: return is_float(instruction.type) || is_float(instruction.from);
  }
}

}  // namespace

bool VectorStep::run_on(u32* words, Lanes lanes) const {
  std::array<const u32*, 3> in{words + offsets[1], words + offsets[2], words + offsets[3]};
  u32* const out = words + offsets[0];
  if (code.run == run_lane_by_lane && code.instruction->op != Op::undefined_if) {
    const std::size_t size = is_wide[0] ? 2 : 1;
    lanes.for_each([&](u32 lane) {
      const u64 bits = evaluate_lane(code, in, lane);
      std::memcpy(out + lane * size, &bits, size * sizeof(u32));
    });
    return true;
  }

  const VectorUnit& unit = widest_vector_unit();
  std::array<Row, 4> scratch;
  for (std::size_t i = 1; minds_idle_lanes && i < rows.size(); ++i) {
    if (rows[i] == 0) continue;
    unit.spread[is_wide[i] ? 1 : 0](scratch[i].data(), in[i - 1], bits_of(lanes), code.lanes,
                                    lanes.first());
    in[i - 1] = scratch[i].data();
  }
  if (!code(scratch[0].data(), in[0], in[1], in[2])) return false;
  unit.blend[is_wide[0] ? 1 : 0](out, scratch[0].data(), bits_of(lanes), code.lanes);
  return true;
}

VectorStep vector_step(const Instruction& instruction, const Program& program, u32 width) {
  if (!is_computation(instruction.op)) return {};
  const Access* access =
      instruction.op == Op::offset_of ? &program.access_of(instruction) : nullptr;
  VectorStep step{.code = row_code(instruction, row_stride(width), access),
                  .minds_idle_lanes = depends_on_values(instruction)};
  for (std::size_t i = 0; i <= instruction.in.size(); ++i) {
    const Register held = i == 0 ? instruction.out[0] : instruction.in[i - 1];
    step.rows.at(i) = held.row();
    step.offsets.at(i) = held.row() * row_stride(width);
    step.is_wide.at(i) = held.is_wide();
  }
  return step;
}

}  // namespace lanewise::sim
