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

Cures cures_for(const Program& program, bool is_image = false) {
  if (program.is_cuda())
    return {"__syncthreads()", "__syncwarp()", "__threadfence()", "volatile", "atomicOr(p, 0)"};
  if (!program.is_hlsl)
    return {"barrier()", "subgroupBarrier()",
            is_image ? "memoryBarrierImage()" : "memoryBarrierBuffer()", "coherent",
            "atomicOr(v, 0)"};
  return {"GroupMemoryBarrierWithGroupSync()", "only a barrier", "DeviceMemoryBarrier()",
          "globallycoherent", "InterlockedOr(v, 0, old)"};
}

}  // namespace

std::string_view device_fence_of(const Program& program) { return cures_for(program).fence; }

std::string RaceCheck::explanation(const Attempt& attempt, Record earlier, Fault fault) const {
  const Program& program = *grid_.program;
  const AccessStep& first = step_of(earlier);
  const AccessStep& second = attempt.event.how;
  const bool is_image = first.access->image || second.access->image;
  const std::string_view memory = is_image ? "image" : "buffer";
  const Cures cures = cures_for(program, is_image);
  if (is_image && (program.is_cuda() || first.access->image.needs_sampler() ||
                   second.access->image.needs_sampler())) {
    return "and a texture need not see what its own launch writes. Write to another image, or in "
           "another launch.";
  }
  if (fault == Fault::scope_too_narrow)
    return "and the scope of these atomics does not hold both threads. Widen it.";
  if (fault == Fault::sizes_differ) {
    return fmt::format(
        "and atomics of {} and {} bytes are not atomic with each other. Use one size for both.",
        first.size, second.size);
  }
  if (fault == Fault::no_acquire) {
    return fmt::format(
        "and though that block fenced before its atomic, this one has no fence after its own. Put "
        "{} there.",
        cures.fence);
  }
  if (program.is_cuda() && second.access->is_private) {
    return "through the read-only cache, which need not see what this launch writes. Drop the "
           "__ldg() or the __restrict__.";
  }
  if (fault == Fault::not_visible) {
    const bool could_fence = program.model == MemoryModel::vulkan && !first.access->is_private &&
                             !second.access->is_private;
    return fmt::format(
        "and though the two are in order, nothing makes the one visible to the other. Declare "
        "the {} `{}`{}.",
        memory, cures.coherent,
        could_fence
            ? ", or make the write available before its release, and visible after the acquire"
            : "");
  }
  if ((first.op == Op::load && second.compares) || (second.op == Op::load && first.compares)) {
    return fmt::format(
        "and a plain read races even with a compare-and-swap. If it is a loop's first guess, read "
        "with {}; if it wants the final value, it must wait for the writers.",
        cures.atomic_read);
  }
  if (format_.distance(earlier, attempt.record) == Scope::device) {
    return fmt::format(
        "with nothing to order the two blocks. Use an atomic or a second pass, or put {} on both "
        "sides of an atomic flag.",
        cures.fence);
  }
  if (format_.stamp_of(earlier).time < shared_.order.settled(attempt.block()) &&
      &attempt.memory == &buffers_) {
    return fmt::format(
        "with only a {} between, which orders shared memory alone. Put {} before it{}.",
        cures.barrier, cures.fence,
        second.access->is_private ? fmt::format(", and declare the {} `coherent`", memory) : "");
  }
  if (format_.pc_of(earlier) == attempt.event.step.pc)
    return "in the same instruction. Give each thread a place of its own, or use an atomic.";
  return missing_barrier(attempt, earlier);
}

std::string RaceCheck::missing_barrier(const Attempt& attempt, Record earlier) const {
  const Program& program = *grid_.program;
  const Cures cures = cures_for(program);
  const Scope apart = format_.distance(earlier, attempt.record);
  std::string text = fmt::format("with no {} between.", cures.barrier);
  const Clock& clock = clocks_[attempt.block().seat];
  if (clock.last_fence != kNone && format_.stamp_of(earlier).time < clock.now) {
    const Instruction& fence = program.code[clock.last_fence];
    const Sync& sync = program.sync_of(fence);
    const std::string& name = program.text(sync.name);
    if (fence.op == Op::fence) {
      const bool may_lack_a_class =
          program.model == MemoryModel::vulkan && sync.memory != kBothMemories;
      return fmt::format(
          "{} {} orders memory but waits for no thread{}.", text, name,
          may_lack_a_class
              ? ", and works through an atomic only if it names that one's storage class too"
              : "");
    }
    if (apart == Scope::block)
      return fmt::format("{} {} waits only for its own {}.", text, name, group_word(program));
  }
  if (apart != Scope::subgroup) return text;
  return fmt::format("{} Lanes of one {} are not promised to run in step; {} orders them.", text,
                     group_word(program), cures.subgroup_barrier);
}

void RaceCheck::report(const Attempt& attempt, Record earlier, bool was_write, Fault fault) {
  const AccessEvent& event = attempt.event;
  const std::vector<Region>& regions = grid_.program->regions;
  if (event.window < regions.size() && regions[event.window].is_reserved) return;
  const Actor second = event.step.actor(attempt.lane);
  const Stamp stamp = format_.stamp_of(earlier);
  const Actor first{&grid_, are_apart_ ? second.block : block_numbers_[stamp.block], stamp.slot,
                    format_.pc_of(earlier)};
  const u64 offset = event.offset(attempt.lane);
  const auto variable = [&] { return variable_at(second, event.window, offset); };
  const Actor* const reader = !attempt.writes ? &second : !was_write ? &first : nullptr;

  const bool writes_the_same = step_of(earlier).op == Op::store && event.how.op == Op::store &&
                               !event.changed.has(attempt.lane);
  const bool allows_idioms = !findings_.idioms_are_findings();
  if (allows_idioms && fault == Fault::no_acquire) {
    return findings_.note(NoteKind::last_block_read, second, second, [&] {
      return fmt::format(
          "{}: the last block uses {} after the other blocks' fences and an atomic, with no {} of "
          "its "
          "own, which works on every known GPU but is a race by the specification",
          line_of(second), variable(), cures_for(*grid_.program).fence);
    });
  }
  if (allows_idioms && writes_the_same) {
    return findings_.note(NoteKind::equal_writes, first, second, [&] {
      return fmt::format(
          "{}: several threads write the same value to {}, which works on every known GPU but is a "
          "race by the specification",
          line_of(second), variable());
    });
  }
  const bool may_be_a_seed = allows_idioms && reader != nullptr && seeds_.has_any_swap() &&
                             instruction_of(*reader).op == Op::load &&
                             instruction_of(reader == &first ? second : first).op == Op::atomic;
  Findings& findings = may_be_a_seed ? seeds_.races_of(*reader, variable) : findings_;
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
    name_buffer(finding, second, event.memory, offset);
    finding.is_of_compiled_code = grid_.program->is_cuda() && fault == Fault::not_visible &&
                                  !event.how.access->image && !step_of(earlier).access->image;
  };
  const Scope apart = format_.distance(earlier, attempt.record);
  findings.add_race({first, second, reader, apart > Scope::subgroup}, describe);
}

}  // namespace lanewise::sim
