#include "simulator/detectors/progress.hpp"

#include <fmt/format.h>

namespace lanewise::sim {

void ProgressCheck::hung(const Step& step, bool others_wait_to_start) {
  const Actor actor = step.actor(step.lanes.first());
  findings_.add(FindingKind::schedule_dependent, actor, actor, [&](Finding& finding) {
    const bool holds_others = !step.grid.program->is_cuda() && step.subgroup.strands.size() > 1;
    finding.message = fmt::format(
        "{}: {} of {} loops for ever. {}", line_of(actor), thread_of(actor), block_of(actor),
        holds_others && others_wait_to_start
            ? "Neither another block nor the other lanes of its subgroup are promised to run while "
              "it does, so it must not wait for them."
        : holds_others
            ? "The other lanes of its subgroup do not run while it loops, so it must not "
              "wait for them."
        : others_wait_to_start
            ? "No other block is promised to start while it does, so it must not wait for one."
            : "Nothing that it reads can change any more.");
    add_location(finding, actor, "comes back here in the same state");
  });
}

void ProgressCheck::trapped(const Step& step) {
  const u32 lane = step.lanes.first();
  const Actor actor = step.actor(lane);
  findings_.add(FindingKind::assertion, actor, actor, [&](Finding& finding) {
    const Instruction& trap = step.instruction();
    std::string deed = step.grid.program->text_of(trap);
    if (!trap.in.empty())
      deed +=
          fmt::format(" `{}`", text_at(step, lane, step.subgroup.registers.get(trap.in[0], lane)));
    finding.message =
        fmt::format("{}: {} of {} {}.", line_of(actor), thread_of(actor), block_of(actor), deed);
    add_location(finding, actor, deed);
  });
}

}  // namespace lanewise::sim
