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

void BarrierCheck::block_started(const Block& block) {
  arrivals_.erase(arrivals_.lower_bound({&block, 0}), arrivals_.lower_bound({&block, kBarriers}));
}

void BarrierCheck::met(std::span<const Step> steps, Scope scope) {
  if (scope != Scope::block || !steps[0].grid.program->is_cuda()) return;
  if (steps[0].operand(1) == 0) check_none_went_round(steps[0]);
  if (steps[0].operand(1) != 0 || !arrivals_.empty()) check_counts(steps, true);
}

void BarrierCheck::arrived(std::span<const Step> steps, bool fills) { check_counts(steps, fills); }

// A barrier with no count has that of the whole block.
void BarrierCheck::check_counts(std::span<const Step> steps, bool fills) {
  const std::pair barrier(&steps[0].block, barrier_number(steps[0]));
  for (const Step& step : steps) {
    if (barrier_number(step) != barrier.second) continue;
    const Actor actor = step.actor(step.lanes.first());
    const u64 count = step.operand(1) != 0 ? step.operand(1) : step.grid.slots();
    const Arrival first = arrivals_.try_emplace(barrier, Arrival{actor, count}).first->second;
    if (first.count == count) continue;
    findings_.add(FindingKind::divergent_barrier, first.actor, actor, [&](Finding& finding) {
      finding.message = fmt::format(
          "{}: {} of {} comes to barrier {} with a count of {} threads, and {} with {} at {}. All "
          "must give the same count.",
          line_of(actor), thread_of(actor), block_of(actor), barrier.second, count,
          thread_of(first.actor), first.count, line_of(first.actor, actor));
      add_location(finding, first.actor, fmt::format("counts {} threads", first.count));
      add_location(finding, actor, fmt::format("counts {} threads", count));
    });
  }
  if (fills) arrivals_.erase(barrier);
}

// CUDA's guide allows __syncthreads() in a branch only if the whole block takes that branch. A GPU
// counts a thread that has ended as having come, so such code often works.
void BarrierCheck::check_none_went_round(const Step& barrier) {
  const auto& warps = barrier.block.subgroups;
  const auto ended =
      std::ranges::find_if(warps, [](const Subgroup& warp) { return bool(warp.ended); });
  if (ended == warps.end()) return;
  const Actor actor = barrier.actor(barrier.lanes.first());
  const auto message = [&] {
    const Actor other{actor.grid, actor.block,
                      ended->number * actor.grid->width + ended->ended.first(), actor.pc};
    return fmt::format(
        "{}: {} of {} waits at this {}, which {} goes round before it ends. CUDA allows one in a "
        "branch only if the whole block takes that branch, so move it out.",
        line_of(actor), thread_of(actor), block_of(actor),
        actor.grid->program->text(barrier.sync().name), thread_of(other));
  };
  if (!findings_.idioms_are_findings())
    return findings_.note(NoteKind::barrier_in_branch, actor, actor, message);
  findings_.add(FindingKind::divergent_barrier, actor, actor, [&](Finding& finding) {
    finding.message = message();
    add_location(finding, actor, "waits here");
  });
}

void BarrierCheck::missed_lanes(const Step& step, Lanes missing) {
  // The wait before a matrix instruction has no mask in the source, and its rule says the rest.
  if (step.grid.program->code[step.pc + 1].op == Op::require_all_lanes) return;
  const Actor actor = step.actor(step.lanes.first());
  findings_.add(FindingKind::divergent_barrier, actor, actor, [&](Finding& finding) {
    const auto mask = static_cast<u32>(step.operand(0));
    const std::string deed =
        missing ? fmt::format("names lanes {} in the mask {:#010x}, and they do not take part",
                              list_of(missing), mask)
                : fmt::format("is not in its own mask, {:#010x}", mask);
    finding.message = fmt::format(
        "{}: {} of {} {}. The mask must name exactly the lanes that make the same call.",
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
