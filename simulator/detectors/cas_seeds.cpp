#include "simulator/detectors/cas_seeds.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lanewise::sim {

CasSeeds::CasSeeds(const Executable& executable)
    : program_(*executable.program),
      has_any_swap_(std::ranges::any_of(executable.access_steps, &AccessStep::compares)) {}

void CasSeeds::accessed(const AccessEvent& event) {
  const Step& step = event.step;
  const bool is_plain_read = event.how.op == Op::load && !event.how.access->is_atomic;
  if (!is_plain_read && !event.how.compares) return;
  const std::size_t first = std::size_t{step.block.seat} * step.grid.slots();
  last_reads_.resize(std::max(last_reads_.size(), first + step.grid.slots()));
  step.lanes.for_each([&](u32 lane) {
    auto& reads = last_reads_[first + step.slot(lane)];
    if (is_plain_read) {
      std::shift_right(reads.begin(), reads.end(), 1);
      reads[0] = {event.location(lane), step.pc};
    } else if (auto* read = std::ranges::find(reads, event.location(lane), &Read::location);
               read != reads.end() && read->pc != kNone) {
      next_swaps_.try_emplace(std::exchange(read->pc, kNone), step.pc);
    }
  });
}

Findings& CasSeeds::races_of(const Actor& reader, const std::function<std::string()>& variable) {
  const auto [waiting, is_new] = waiting_.try_emplace(reader.pc, Waiting{reader});
  if (is_new) waiting->second.variable = variable();
  return waiting->second.races;
}

// The swap must check the guess, in a loop, and on the way there the guess must not be stored where
// another thread or the host could see it.
bool CasSeeds::only_seeds(u32 read, u32 swap) const {
  const auto goes_back = [&](u32 pc) {
    const Instruction& at = program_.code[pc];
    const u32 target = at.op == Op::branch ? std::min(at.target, at.other) : at.target;
    return (at.op == Op::jump || at.op == Op::branch) && target <= swap;
  };
  bool is_in_a_loop = false;
  for (u32 pc = swap; pc < program_.code.size(); ++pc) is_in_a_loop = is_in_a_loop || goes_back(pc);

  Registers derived = program_.code[read].out;
  const auto is_derived = [&](Register value) { return std::ranges::count(derived, value) > 0; };
  for (u32 pc = read + 1; pc < swap; ++pc) {
    const Instruction& at = program_.code[pc];
    const bool uses_it = std::ranges::any_of(at.in, is_derived);
    if (uses_it && is_access(at.op) && at.op != Op::load) {
      const u32 region = program_.access_of(at).region;
      if (region == kNone || program_.regions[region].space != Space::local) return false;
    }
    for (const Register out : at.out) {
      std::erase(derived, out);
      if (uses_it) derived.push_back(out);
    }
  }
  return is_in_a_loop;
}

void CasSeeds::settle(Findings& findings) const {
  for (const auto& [pc, waiting] : waiting_) {
    const auto swap = next_swaps_.find(pc);
    if (swap == next_swaps_.end() || !only_seeds(pc, swap->second)) {
      findings.merge(waiting.races);
      continue;
    }
    findings.note(NoteKind::cas_seed, waiting.reader, waiting.reader, [&seed = waiting] {
      return fmt::format(
          "{}: a plain read of {} gives a compare-and-swap loop its first guess, which works on "
          "every known GPU but is a race by the specification",
          line_of(seed.reader), seed.variable);
    });
  }
}

}  // namespace lanewise::sim
