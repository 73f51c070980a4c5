#include "simulator/views/trail.hpp"

#include "common/lists.hpp"
#include "simulator/detectors/wording.hpp"

namespace lanewise::sim {

void TrailRecorder::launch_started(const Grid& grid) {
  ++launch_;
  steps_before_launch_ = into_.trail.size();
  lines_.assign(grid.program->code.size(), kNone);
}

void TrailRecorder::launch_undone() {
  --launch_;
  into_.trail.resize(steps_before_launch_);
}

// A header's line counts as the one that called it.
u32 TrailRecorder::line_at(const Program& program, u32 pc) {
  if (lines_[pc] != kNone) return lines_[pc];
  const Location line =
      location_of(program, caller_outside_headers(program, place_of(program, pc)));
  return lines_[pc] = static_cast<u32>(add_once(into_.lines, line));
}

void TrailRecorder::add(const Step& step, u32 pc, u32 lane, TrailStep::Kind kind,
                        std::span<const Register> values, u64 seed) {
  constexpr std::size_t kMostSteps = 1 << 21;
  if (into_.trail.size() == kMostSteps) return;
  for (const Register value : values)
    seed = (seed ^ step.subgroup.registers.get(value, lane)) * 0x9e3779b97f4a7c15 + (seed >> 29);
  into_.trail.push_back({step.block.number, seed, launch_, step.grid.threads[step.slot(lane)],
                         line_at(*step.grid.program, pc), kind});
}

// A collective never ends a basic block, so the lanes that follow one have just run it.
void TrailRecorder::stepped(const Step& step) {
  const Instruction& last = step.grid.program->code[std::max(step.pc, 1U) - 1];
  const Instruction& next = step.instruction();
  const bool has_result = step.pc > 0 && is_collective(last.op) && !last.out.empty();
  if (!has_result && next.op != Op::branch) return;
  step.lanes.for_each([&](u32 lane) {
    if (has_result) add(step, step.pc - 1, lane, TrailStep::Kind::subgroup_result, last.out);
    if (next.op == Op::branch) add(step, step.pc, lane, TrailStep::Kind::branch, next.in);
  });
}

void TrailRecorder::accessed(const AccessEvent& event) {
  if (event.memory.number == kNone) return;
  const Step& step = event.step;
  const Instruction& at = step.instruction();
  const auto kind = at.op == Op::load ? TrailStep::Kind::load : TrailStep::Kind::store;
  step.lanes.for_each([&](u32 lane) {
    add(step, step.pc, lane, kind, std::span(at.in).subspan(2), event.offset(lane));
    if (at.op == Op::atomic && !event.how.is_blind)
      add(step, step.pc, lane, TrailStep::Kind::atomic_result, at.out);
  });
}

}  // namespace lanewise::sim
