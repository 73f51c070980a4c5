// Runs one subgroup until it ends, waits or has had its turn.

#include <algorithm>

#include "common/error.hpp"
#include "simulator/machine/definedness.hpp"
#include "simulator/machine/machine.hpp"

namespace lanewise::sim {
namespace {

using State = Strand::State;

constexpr u32 kIterationsInATurn = 4096;

// What running an instruction costs beside its lanes.
constexpr u64 kStepCost = 16;

bool has_strand_up_to(const Subgroup& subgroup, u32 pc) {
  return std::ranges::any_of(subgroup.strands, [&](const Strand& other) {
    return other.pc <= pc && other.state == State::ready;
  });
}

}  // namespace

void Machine::park(Subgroup& subgroup, Strand strand) {
  auto& strands = subgroup.strands;
  auto place = strands.begin();
  for (; place != strands.end() && place->pc <= strand.pc; ++place) {
    if (place->pc != strand.pc || place->state != strand.state) continue;
    place->lanes |= strand.lanes;
    return;
  }
  strands.insert(place, strand);
}

bool Machine::run_subgroup(Block& block, Subgroup& subgroup) {
  auto& strands = subgroup.strands;
  turn_left_ = kIterationsInATurn;
  polls_seen_ = polls_;
  while (!strands.empty() && !has_trapped_) {
    if (program_.is_cuda()) release_collectives(block, subgroup, false);
    const auto next = std::ranges::find_if(strands, [](const Strand& strand) {
      return strand.state == State::ready || strand.state == State::at_uniform_check;
    });
    if (next == strands.end() || next->state != State::ready) break;
    const Strand strand = *next;
    strands.erase(next);
    if (run_strand(block, subgroup, strand)) break;
  }
  usage_.most_iterations = std::max(usage_.most_iterations, subgroup.iterations);

  if (std::ranges::count(strands, State::gave_way, &Strand::state) > 0) {
    for (Strand strand : std::exchange(strands, {})) {
      if (strand.state == State::gave_way) strand.state = State::ready;
      park(subgroup, strand);
    }
  }
  const auto first = std::ranges::find_if(strands, [](const Strand& strand) {
    return strand.state == State::ready || strand.state == State::at_uniform_check;
  });
  return first != strands.end() && first->state == State::ready;
}

// Returns whether the strand goes on. Accesses are too common to go through the switch of the rest.
[[gnu::always_inline]] inline bool Machine::run_unbranching(Block& block, Subgroup& subgroup,
                                                            const Step& step) {
  const Access* const how = executable_.access_steps[step.pc].access;
  if (how == nullptr) return run_other(block, subgroup, step);
  if (how->image) {
    use_image(subgroup.registers, step);
  } else if (is_weak_) {
    access_weakly(subgroup.registers, step);
  } else {
    access(subgroup.registers, step);
  }
  return true;
}

bool Machine::run_strand(Block& block, Subgroup& subgroup, Strand strand) {
  RegisterFile& registers = subgroup.registers;
  u32* const words = registers.words();
  const u8* const tainted = registers.any_tainted();
  u32 pc = strand.pc;
  entered_[pc] = 1;
  Lanes lanes = strand.lanes;
  lane_count_ = lanes.count();
  bool is_full = lane_count_ == row_lanes_;
  for (;;) {
    usage_.work += kStepCost + grid_.width;
    if (reports_steps_) tell(&Observer::stepped, Step{grid_, block, subgroup, pc, lanes});
    const VectorStep& vector = executable_.vector_steps[pc];
    const auto& rows = vector.rows;
    if (vector.has_code() &&
        (tainted[rows[0]] | tainted[rows[1]] | tainted[rows[2]] | tainted[rows[3]]) == 0 &&
        (is_full ? vector.run_on_all(words) : vector.run_on(words, lanes))) {
      ++pc;
      continue;
    }

    const Step step{grid_, block, subgroup, pc, lanes};
    const Instruction& instruction = step.instruction();
    if (instruction.op != Op::jump && instruction.op != Op::branch) {
      if (!run_unbranching(block, subgroup, step)) return false;
      ++pc;
      continue;
    }
    const u32 target =
        instruction.op == Op::jump ? instruction.target : take_branch(subgroup, step, lanes);
    if (target <= pc && loop_back(subgroup, {target, lanes}))
      return !program_.is_cuda() || turn_left_ == 0;
    pc = target;
    entered_[pc] = 1;
    if (has_strand_up_to(subgroup, pc)) {
      park(subgroup, {pc, lanes});
      return false;
    }
    if (lanes == step.lanes) continue;
    lane_count_ = lanes.count();
    is_full = lane_count_ == row_lanes_;
  }
}

// Returns where `lanes` go on, which are then those that go less far. The others are parked.
u32 Machine::take_branch(Subgroup& subgroup, const Step& step, Lanes& lanes) {
  const Instruction& branch = step.instruction();
  check_defined(step, branch.in[0], Use::branch);
  const Lanes taken =
      lanes_with(subgroup.registers.row(branch.in[0]), row_stride(grid_.width)) & lanes;
  if (taken == lanes || branch.target == branch.other) return branch.target;
  if (!taken) return branch.other;
  Strand near{branch.target, taken};
  Strand far{branch.other, lanes - taken};
  if (far.pc < near.pc) std::swap(near, far);
  park(subgroup, far);
  lanes = near.lanes;
  return near.pc;
}

// At the end of an iteration. Returns whether the strand has been parked, to let others run.
bool Machine::loop_back(Subgroup& subgroup, Strand strand) {
  ++subgroup.iterations;
  const bool has_polled = std::exchange(polls_seen_, polls_) != polls_;
  const bool is_quiet = std::exchange(subgroup.activity_seen, activity_) == activity_;
  if (--turn_left_ > 0 && !(has_polled && is_quiet)) return false;
  if (program_.is_cuda() && is_quiet) {
    strand.state = State::gave_way;
    turn_left_ = kIterationsInATurn;
  }
  park(subgroup, strand);
  return true;
}

// Returns whether the strand goes on to the next instruction.
bool Machine::run_other(Block& block, Subgroup& subgroup, const Step& step) {
  const Instruction& instruction = step.instruction();
  RegisterFile& registers = subgroup.registers;
  switch (instruction.op) {
    case Op::query_image: use_image(registers, step); return true;
    case Op::allocate:
    case Op::release: call_heap(registers, step); return true;
    case Op::unset:
    case Op::unset_memory: unset(block, registers, step); return true;
    case Op::clock:
      require_order();
      registers.fill(instruction.out[0], step.lanes, usage_.work);
      usage_.has_polled = true;
      return true;
    case Op::length: {
      const Access& array = program_.access_of(instruction);
      const u64 size = std::max(block.windows[array.region].size, array.offset);
      registers.fill(instruction.out[0], step.lanes, (size - array.offset) / array.stride);
      return true;
    }
    case Op::fence: tell(&Observer::fenced, step); return true;
    case Op::print:
      require_order();
      tell(&Observer::printed, step);
      return true;
    case Op::barrier: park(subgroup, {step.pc, step.lanes, State::at_barrier}); return false;
    case Op::check_uniform:
      park(subgroup, {step.pc, step.lanes, State::at_uniform_check});
      return false;
    case Op::require:
    case Op::require_uniform:
    case Op::require_all_lanes: check_rule(step); return true;
    case Op::give_up: throw Unsupported("{}", program_.text_of(instruction));
    case Op::trap:
      tell(&Observer::trapped, step);
      has_trapped_ = true;
      [[fallthrough]];
    case Op::exit:
      subgroup.live -= step.lanes;
      if (instruction.get<Departure>() == Departure::reaches_the_end) subgroup.ended |= step.lanes;
      if (step.lanes.has((subgroup.launched - subgroup.live).first())) subgroup.last_exit = step.pc;
      return false;
    default: break;
  }
  if (is_collective(instruction.op)) return arrive_at_collective(subgroup, step);
  compute_slowly(registers, step, executable_.vector_steps[step.pc]);
  return true;
}

void Machine::unset(Block& block, RegisterFile& registers, const Step& step) const {
  const Instruction& instruction = step.instruction();
  step.lanes.for_each([&](u32 lane) {
    if (instruction.op == Op::unset_memory) {
      const Window& window = block.windows[program_.access_of(instruction).region];
      window.storage->unset(step.slot(lane) * window.size, window.size, kUnsetPattern);
    }
    for (const Register out : instruction.out) {
      registers.set(out, lane, 0);
      registers.set_taint(
          out, lane, {out.is_wide() ? ~u64{0} : mask_of(instruction.type), {step.actor(lane)}});
    }
  });
}

void Machine::check_defined(const Step& step, Register value, Use use) const {
  const RegisterFile& registers = step.subgroup.registers;
  (registers.tainted(value) & step.lanes).for_each([&](u32 lane) {
    const Origin origin = registers.taint(value, lane).origin;
    if (origin.is_unknown()) throw BlockStops();
    tell(&Observer::used_undefined, step, lane, use, origin);
  });
}

}  // namespace lanewise::sim
