// What a race says: who did what, what is missing between them, and what would cure it.

#include <fmt/format.h>

#include "simulator/detectors/races.hpp"

namespace lanewise::sim {
namespace {

// The cures, as a language spells them.
struct Cures {
  std::string_view barrier;
  std::string_view subgroup_barrier;
  std::string_view fence;
  std::string_view coherent;
  std::string_view atomic_read;
};

Cures cures_for(const Program& program) {
  if (program.is_cuda())
    return {"__syncthreads()", "__syncwarp()", "__threadfence()", "volatile", "atomicOr(p, 0)"};
  if (!program.is_hlsl)
    return {"barrier()", "subgroupBarrier()", "memoryBarrierBuffer()", "coherent",
            "atomicOr(v, 0)"};
  return {"GroupMemoryBarrierWithGroupSync()", "only a barrier", "DeviceMemoryBarrier()",
          "globallycoherent", "InterlockedOr(v, 0, old)"};
}

bool is_compare_exchange(const Instruction& instruction) {
  return instruction.op == Op::atomic && instruction.in.size() == 4;
}

}  // namespace

std::string RaceCheck::explanation(const Attempt& attempt, Record earlier, Fault fault) const {
  const Program& program = *grid_->program;
  const Cures cures = cures_for(program);
  const Scope apart = distance(earlier, attempt.record);
  if (fault == Fault::scope_too_narrow)
    return "and the scope of these atomics does not hold both threads. Widen it.";
  if (program.is_cuda() && attempt.access.is_private) {
    return "through the read-only cache, which need not see what this launch writes. Drop the "
           "__ldg() or the __restrict__.";
  }
  if (fault == Fault::not_visible) {
    return fmt::format(
        "and though the two are in order, nothing makes the one visible to the other. Declare "
        "the buffer `{}`.",
        cures.coherent);
  }
  const Instruction& first = program.code[pc_of(earlier)];
  const Instruction& second = attempt.event.step.instruction();
  if ((first.op == Op::load && is_compare_exchange(second)) ||
      (second.op == Op::load && is_compare_exchange(first))) {
    return fmt::format(
        "and a plain read races even with a compare-and-swap. If it is a loop's first guess, read "
        "with {}; if it wants the final value, it must wait for the writers.",
        cures.atomic_read);
  }
  if (apart == Scope::device) {
    return fmt::format(
        "with nothing to order the two blocks. Use an atomic or a second pass, or put {} on both "
        "sides of an atomic flag.",
        cures.fence);
  }

  const Step& step = attempt.event.step;
  if (stamp_of(earlier).time < orders_[0].settled(step.block) && !attempt.in_shared_memory) {
    return fmt::format(
        "with only a {} between, which orders shared memory alone. Put {} before it{}.",
        cures.barrier, cures.fence,
        attempt.access.is_private ? ", and declare the buffer `coherent`" : "");
  }
  std::string text = fmt::format("with no {} between.", cures.barrier);
  if (earlier % (Record{1} << slot_shift_) == attempt.record % (Record{1} << slot_shift_)) {
    return "in the same instruction. Give each thread a place of its own, or use an atomic.";
  }
  const Clock& clock = clocks_[step.block.seat];
  const Instruction* fence = clock.last_fence == kNone || stamp_of(earlier).time >= clock.now
                                 ? nullptr
                                 : &program.code[clock.last_fence];
  if (fence != nullptr && fence->op == Op::fence) {
    text += fmt::format(" {} orders memory but waits for no thread.",
                        program.text(program.sync_of(*fence).name));
  } else if (fence != nullptr && apart == Scope::block) {
    text += fmt::format(" {} waits only for its own {}.",
                        program.text(program.sync_of(*fence).name), group_word(program));
  } else if (apart == Scope::subgroup) {
    text += fmt::format(" Lanes of one {} are not promised to run in step; {} orders them.",
                        group_word(program), cures.subgroup_barrier);
  }
  return text;
}

void RaceCheck::report(const Attempt& attempt, Record earlier, bool was_write, Fault fault) {
  const std::vector<Region>& regions = grid_->program->regions;
  if (attempt.event.window < regions.size() && regions[attempt.event.window].is_reserved) return;
  const AccessEvent& event = attempt.event;
  const Actor second = event.step.actor(attempt.lane);
  const Stamp stamp = stamp_of(earlier);
  const Actor first{grid_, stamp.block, stamp.slot, pc_of(earlier)};
  const u64 offset = event.offsets[attempt.lane];
  const auto variable = [&] { return variable_at(second, event.window, offset); };

  const bool writes_the_same = was_write && instruction_of(first).op == Op::store &&
                               instruction_of(second).op == Op::store &&
                               !event.changed.has(attempt.lane);
  if (writes_the_same && !equal_writes_race_) {
    findings_.note(first, second, [&] {
      return fmt::format(
          "{}: several threads write the same value to {}, which works on every known GPU but is a "
          "race by the specification",
          line_of(second), variable());
    });
    return;
  }
  const auto describe = [&](Finding& finding) {
    const auto who = [&](const Actor& actor) {
      return first.block == second.block
                 ? thread_of(actor)
                 : fmt::format("{} of {}", thread_of(actor), block_of(actor));
    };
    const std::string_view does = attempt.writes ? "writes" : "reads";
    finding.message =
        fmt::format("{}: {} {} {}, which {} {} at {}, {}", line_of(second), who(second), does,
                    variable(), who(first), was_write ? "wrote" : "read", line_of(first, second),
                    explanation(attempt, earlier, fault));
    add_location(finding, first, fmt::format("{} {}", was_write ? "writes" : "reads", variable()));
    add_location(finding, second, fmt::format("{} {}", does, variable()));
    name_buffer(finding, *grid_, event.step.block.windows[event.window], offset);
  };
  // Told as the author meant it: a write, and then the read of it.
  if (was_write && !attempt.writes)
    return findings_.add_clearer(FindingKind::race, first, second, describe);
  findings_.add(FindingKind::race, first, second, describe);
}

}  // namespace lanewise::sim
