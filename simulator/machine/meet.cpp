// Lanes and threads that wait for one another.

#include <algorithm>

#include "simulator/machine/machine.hpp"

namespace lanewise::sim {
namespace {

u64 operand_of(const Step& step, std::size_t operand) {
  return step.subgroup.registers.get(step.instruction().in[operand], step.lanes.first());
}

// Those of a step's lanes whose in[0] is `key`.
Step with_key(const Step& step, u64 key) {
  const Register held = step.instruction().in[0];
  const Lanes lanes = held.row() == 0 && key == 0 ? step.lanes : step.lanes.where([&](u32 lane) {
    return step.subgroup.registers.get(held, lane) == key;
  });
  return {step.grid, step.block, step.subgroup, step.pc, lanes};
}

Lanes named_by(u64 mask) { return {static_cast<u32>(mask), 0}; }

// CUDA pairs lanes that call the same kind of function, wherever in the code each does so.
bool is_same_kind(const Instruction& a, const Instruction& b) {
  return a.op == b.op && a.combine == b.combine && a.detail == b.detail;
}

}  // namespace

Lanes in_other_rounds(const Step& step, const Step& first) {
  const Instruction& barrier = step.instruction();
  if (step.pc != first.pc || !barrier.out.empty() || barrier.in.size() < 3 ||
      barrier.in[2].row() == 0)
    return {};
  const u32* const rounds = step.subgroup.registers.row(barrier.in[2]);
  const u64 wanted = operand_of(first, 2);
  return step.lanes.where([&](u32 lane) { return rounds[lane] != wanted; });
}

void Machine::collect(const Block& block, const Subgroup& subgroup, Strand::State state) {
  for (const Strand& strand : subgroup.strands) {
    if (strand.state == state)
      waiting_.push_back({grid_, block, subgroup, strand.pc, strand.lanes});
  }
}

void Machine::resume(Subgroup& subgroup, const Step& step) {
  for (Strand& strand : subgroup.strands) strand.lanes -= step.lanes;
  std::erase_if(subgroup.strands, [](const Strand& strand) { return !strand.lanes; });
  park(subgroup, {step.pc + 1, step.lanes});
}

// Returns whether it has been run.
bool Machine::arrive_at_collective(Subgroup& subgroup, const Step& step) {
  if (program_.is_cuda() && step.instruction().in[0].row() != 0) {
    check_defined(step, step.instruction().in[0], Use::mask);
    const u64 mask = operand_of(step, 0);
    if ((named_by(mask) & subgroup.live) != step.lanes ||
        with_key(step, mask).lanes != step.lanes) {
      park(subgroup, {step.pc, step.lanes, Strand::State::at_collective});
      return false;
    }
  }
  for (Lanes rest = step.lanes; rest;) {
    const Step left{grid_, step.block, subgroup, step.pc, rest};
    const Step part = with_key(left, operand_of(left, 0));
    run_together(subgroup, {&part, 1});
    rest -= part.lanes;
  }
  return true;
}

void Machine::run_together(Subgroup& subgroup, std::span<const Step> parts) {
  usage_.work += 16 * u64{grid_.width};
  if (parts[0].instruction().op == Op::subgroup_barrier) {
    tell(&Observer::met, parts, Scope::subgroup);
  } else {
    usage_.work += run_collective(subgroup.registers, parts);
  }
}

// Runs those for which every lane that the mask names has come, or by force the first that waits.
bool Machine::release_collectives(Block& block, Subgroup& subgroup, bool by_force) {
  bool any_released = false;
  Lanes tried;
  while (!(by_force && any_released)) {
    const auto strand = std::ranges::find_if(subgroup.strands, [&](const Strand& each) {
      return each.state == Strand::State::at_collective && each.lanes - tried;
    });
    if (strand == subgroup.strands.end()) break;
    const Step first{grid_, block, subgroup, strand->pc, strand->lanes - tried};
    const u64 mask = operand_of(first, 0);

    waiting_.clear();
    collect(block, subgroup, Strand::State::at_collective);
    std::vector<Step> parts;
    Lanes present;
    for (const Step& step : waiting_) {
      const Step part = with_key(step, mask);
      if (!part.lanes || !is_same_kind(step.instruction(), first.instruction())) continue;
      parts.push_back(part);
      present |= part.lanes;
    }
    tried |= present;
    const Lanes missing = (named_by(mask) & subgroup.live) - present;
    if (missing && !by_force) continue;

    for (const Step& part : parts) {
      const Lanes unnamed = part.lanes - named_by(mask);
      if (unnamed)
        tell(&Observer::missed_lanes, Step{grid_, block, subgroup, part.pc, unnamed}, Lanes());
    }
    if (missing) tell(&Observer::missed_lanes, parts[0], missing);
    run_together(subgroup, parts);
    for (const Step& part : parts) resume(subgroup, part);
    any_released = true;
  }
  return any_released;
}

bool Machine::release_barriers(Block& block, bool by_force) {
  waiting_.clear();
  u64 live = 0;
  for (const Subgroup& subgroup : block.subgroups) {
    collect(block, subgroup, Strand::State::at_barrier);
    live += subgroup.live.count();
  }
  if (waiting_.empty()) return false;
  if (by_force) {
    tell(&Observer::missed_threads, waiting_);
    pass_barrier(block, waiting_);
    return true;
  }

  u64 arrived = 0;
  bool at_one_place = true;
  for (const Step& step : waiting_) {
    const u64 wanted = operand_of(step, 1);
    if (wanted != 0 && pass_counted_barrier(block, operand_of(step, 0), wanted)) return true;
    if (wanted != 0 || operand_of(step, 0) != operand_of(waiting_[0], 0)) continue;
    arrived += step.lanes.count();
    at_one_place =
        at_one_place &&
        (step.pc == waiting_[0].pc || !program_.syncs[step.instruction().detail].same_place) &&
        !in_other_rounds(step, waiting_[0]);
  }
  if (arrived < live) return false;
  if (!at_one_place || (!program_.is_cuda() && live < grid_.block.volume()))
    tell(&Observer::missed_threads, waiting_);
  pass_barrier(block, waiting_);
  return true;
}

// CUDA's barrier for some of a block's warps, each of which counts as full.
bool Machine::pass_counted_barrier(Block& block, u64 number, u64 wanted) {
  std::vector<Step> steps;
  for (const Subgroup& subgroup : block.subgroups) {
    const std::size_t before = steps.size();
    Lanes arrived;
    for (const Step& step : waiting_) {
      if (&step.subgroup != &subgroup || operand_of(step, 0) != number) continue;
      steps.push_back(step);
      arrived |= step.lanes;
    }
    while (arrived != subgroup.live && steps.size() > before) steps.pop_back();
    if (steps.size() == before) continue;
    if (wanted <= grid_.width) {
      pass_barrier(block, steps);
      return true;
    }
    wanted -= grid_.width;
  }
  return false;
}

void Machine::pass_barrier(Block& block, std::span<const Step> steps) {
  tell(&Observer::met, steps, Scope::block);
  std::array<u32, 2> votes{};
  Taint taint;
  for (const Step& step : steps) {
    const Instruction& barrier = step.instruction();
    if (barrier.out.empty()) continue;
    const RegisterFile& registers = step.subgroup.registers;
    step.lanes.for_each([&](u32 lane) {
      ++votes.at(registers.get(barrier.in[2], lane) != 0 ? 0 : 1);
      if (registers.tainted(barrier.in[2]).has(lane))
        taint = {~u32{0}, registers.taint(barrier.in[2], lane).origin};
    });
  }
  for (const Step& step : steps) {
    Subgroup& subgroup = block.subgroups[step.subgroup.number];
    const Registers& out = step.instruction().out;
    for (std::size_t i = 0; i < out.size(); ++i) {
      step.lanes.for_each([&](u32 lane) {
        subgroup.registers.set(out[i], lane, votes.at(i));
        subgroup.registers.set_taint(out[i], lane, taint);
      });
    }
    resume(subgroup, step);
  }
}

// Releases the hindmost. With `all`, those that wait for a spinning subgroup go on too, and are
// given the benefit of the doubt.
bool Machine::release_uniform_checks(Block& block, bool all) {
  waiting_.clear();
  for (const Subgroup& subgroup : block.subgroups)
    collect(block, subgroup, Strand::State::at_uniform_check);
  if (waiting_.empty()) return false;
  const Step first = *std::ranges::min_element(waiting_, {}, &Step::pc);
  u64 together = 0;
  for (const Step& step : waiting_) {
    if (step.pc == first.pc) together += with_key(step, operand_of(first, 0)).lanes.count();
  }
  for (const Step& step : waiting_) {
    if (step.pc != first.pc && !all) continue;
    Subgroup& subgroup = block.subgroups[step.subgroup.number];
    const bool is_uniform = step.instruction().detail == 1
                                ? with_key(step, operand_of(step, 0)).lanes == subgroup.launched
                                : together == grid_.block.volume() || step.pc != first.pc;
    subgroup.registers.fill(step.instruction().out[0], step.lanes, is_uniform ? 1 : 0);
    resume(subgroup, step);
  }
  return true;
}

void Machine::break_deadlock(Block& block) {
  for (Subgroup& subgroup : block.subgroups) {
    if (release_collectives(block, subgroup, true)) return;
  }
  release_barriers(block, true);
}

}  // namespace lanewise::sim
