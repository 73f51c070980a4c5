// Lanes that wait for one another.

#include <algorithm>

#include "simulator/machine/machine.hpp"

namespace lanewise::sim {
namespace {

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
  return a.op == b.op && a.combine == b.combine && a.type == b.type && a.immediate == b.immediate;
}

}  // namespace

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
    const u64 mask = step.operand(0);
    if ((named_by(mask) & subgroup.live) != step.lanes ||
        with_key(step, mask).lanes != step.lanes) {
      park(subgroup, {step.pc, step.lanes, Strand::State::at_collective});
      return false;
    }
  }
  for (Lanes rest = step.lanes; rest;) {
    const Step left{grid_, step.block, subgroup, step.pc, rest};
    const Step part = with_key(left, left.operand(0));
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
    const u64 mask = first.operand(0);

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
    if (step.pc == first.pc) together += with_key(step, first.operand(0)).lanes.count();
  }
  for (const Step& step : waiting_) {
    if (step.pc != first.pc && !all) continue;
    Subgroup& subgroup = block.subgroups[step.subgroup.number];
    const bool is_uniform = step.instruction().get<Scope>() == Scope::subgroup
                                ? with_key(step, step.operand(0)).lanes == subgroup.launched
                                : together == grid_.block.volume() || step.pc != first.pc;
    subgroup.registers.fill(step.instruction().out[0], step.lanes, is_uniform ? 1 : 0);
    resume(subgroup, step);
  }
  return true;
}

void Machine::check_rule(const Step& step) const {
  const Instruction& rule = step.instruction();
  const RegisterFile& registers = step.subgroup.registers;
  Lanes judged = step.lanes;
  Lanes at_fault;
  if (rule.op == Op::require_all_lanes) {
    for (u32 lane = 0; lane < grid_.width; ++lane) at_fault |= Lanes::only(lane) - step.lanes;
  } else if (judged -= registers.tainted(rule.in[0]); rule.op == Op::require) {
    at_fault = judged.where([&](u32 lane) { return registers.get(rule.in[0], lane) == 0; });
  } else if (judged) {
    const u64 first = registers.get(rule.in[0], judged.first());
    at_fault = judged.where([&](u32 lane) { return registers.get(rule.in[0], lane) != first; });
  }
  if (at_fault)
    tell(&Observer::broke_rule, Step{grid_, step.block, step.subgroup, step.pc, judged}, at_fault);
}

void Machine::break_deadlock(Block& block) {
  for (Subgroup& subgroup : block.subgroups) {
    if (release_collectives(block, subgroup, true)) return;
  }
  release_barriers(block, true);
}

}  // namespace lanewise::sim
