#include "simulator/detectors/barriers.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lanewise::sim {
namespace {

std::string cure_for(const Step& barrier) {
  if (const u64 count = barrier.operand(1); count != 0)
    return fmt::format("Barrier {} opens when {} threads have come to it, in whole warps.",
                       barrier_number(barrier), count);
  return "Every thread of a block must reach the same one, so keep it out of branches, and return "
         "only after it.";
}

}  // namespace

void BarrierCheck::missed_lanes(const Step& step, Lanes missing) {
  const Actor actor = step.actor(step.lanes.first());
  findings_.add(FindingKind::divergent_barrier, actor, actor, [&](Finding& finding) {
    const auto mask = static_cast<u32>(step.operand(0));
    const std::string deed =
        missing ? fmt::format("names lanes {} in the mask {:#010x}, and they do not take part",
                              list_of(missing), mask)
                : fmt::format("is not in its own mask, {:#010x}", mask);
    finding.message =
        fmt::format("{}: {} of {} {}. The mask must name exactly the lanes that make the call.",
                    line_of(actor), thread_of(actor), block_of(actor), deed);
    add_location(finding, actor, deed);
    for (const Strand& strand : step.subgroup.strands) {
      if (!(strand.lanes & missing)) continue;
      const Step other{step.grid, step.block, step.subgroup, strand.pc, strand.lanes & missing};
      add_location(finding, other.actor(other.lanes.first()), "waits here instead");
    }
  });
}

void BarrierCheck::missed_threads(std::span<const Step> steps) {
  const Step& first = steps.front();
  const Actor actor = first.actor(first.lanes.first());
  const auto elsewhere =
      std::ranges::find_if(steps, [&](const Step& step) { return step.pc != first.pc; });
  const auto leaver = std::ranges::find_if(
      first.block.subgroups, [](const Subgroup& each) { return each.live != each.launched; });
  const auto out_of_step = std::ranges::find_if(
      steps, [&](const Step& step) { return bool(in_other_rounds(step, first)); });
  std::optional<Actor> other;
  std::string instead = "has returned without it";
  std::string deed = "waits here";
  if (elsewhere != steps.end()) {
    other = elsewhere->actor(elsewhere->lanes.first());
    instead = fmt::format("waits at the one at {}", line_of(*other, actor));
  } else if (leaver != first.block.subgroups.end()) {
    const u32 lane = (leaver->launched - leaver->live).first();
    other = Actor{actor.grid, actor.block, leaver->number * actor.grid->width + lane,
                  leaver->last_exit};
    deed = "returns here";
  } else if (out_of_step != steps.end()) {
    other = out_of_step->actor(in_other_rounds(*out_of_step, first).first());
    instead = "waits there in another round of its loop";
  }

  findings_.add(FindingKind::divergent_barrier, actor, actor, [&](Finding& finding) {
    const std::string& name = actor.grid->program->text(first.sync().name);
    finding.message = fmt::format(
        "{}: {} of {} waits at this {}, {}. {}", line_of(actor), thread_of(actor), block_of(actor),
        name,
        other ? fmt::format("while {} {}", thread_of(*other), instead) : "which can never be full",
        cure_for(first));
    add_location(finding, actor, "waits here");
    if (other) add_location(finding, *other, deed);
  });
}

}  // namespace lanewise::sim
