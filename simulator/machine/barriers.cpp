// The barriers of a block.

#include <algorithm>

#include "common/error.hpp"
#include "simulator/machine/machine.hpp"

namespace lanewise::sim {
namespace {

bool has_arrived(const Subgroup& warp, u32 barrier) { return (warp.arrivals >> barrier & 1) != 0; }

u64 arrivals_at(const Block& block, u32 barrier) {
  return std::ranges::count_if(block.subgroups,
                               [&](const Subgroup& warp) { return has_arrived(warp, barrier); });
}

void reset_arrivals(Block& block, u32 barrier) {
  for (Subgroup& warp : block.subgroups) warp.arrivals &= ~(u32{1} << barrier);
}

// CUDA's unaligned barriers meet from any two places, unless only one of them reduces.
bool is_with(const Step& step, const Step& first) {
  return &step.sync() == &first.sync() ||
         (!step.sync().same_place &&
          step.instruction().out.size() == first.instruction().out.size());
}

// The strands of a warp that are at the same barrier as `first`, and alike in whether they wait.
// None unless they are all that is left of the warp.
std::vector<Step> whole_warp(std::span<const Step> steps, const Subgroup& warp, const Step& first) {
  std::vector<Step> strands;
  Lanes present;
  for (const Step& step : steps) {
    if (&step.subgroup != &warp || barrier_number(step) != barrier_number(first) ||
        step.sync().waits != first.sync().waits)
      continue;
    strands.push_back(step);
    present |= step.lanes;
  }
  if (present != warp.live) strands.clear();
  return strands;
}

}  // namespace

Lanes in_other_rounds(const Step& step, const Step& first) {
  const Instruction& barrier = step.instruction();
  if (step.pc != first.pc || !barrier.out.empty() || barrier.in.size() < 3 ||
      barrier.in[2].row() == 0)
    return {};
  const u32* const rounds = step.subgroup.registers.row(barrier.in[2]);
  const u64 wanted = first.operand(2);
  return step.lanes.where([&](u32 lane) { return rounds[lane] != wanted; });
}

bool Machine::release_barriers(Block& block, bool by_force) {
  waiting_.clear();
  for (const Subgroup& subgroup : block.subgroups)
    collect(block, subgroup, Strand::State::at_barrier);
  if (waiting_.empty()) return false;
  if (by_force) {
    tell(&Observer::missed_threads, waiting_);
    pass_barrier(block, waiting_);
    return true;
  }

  // A barrier that is full opens before any warp is counted for its next use.
  return pass_barrier_of_all(block) ||
         std::ranges::any_of(waiting_,
                             [&](const Step& step) { return pass_counted_barrier(block, step); }) ||
         std::ranges::any_of(waiting_,
                             [&](const Step& step) { return count_arrival(block, step); });
}

bool Machine::pass_barrier_of_all(Block& block) {
  const Step& first = waiting_[0];
  u64 arrived = 0;
  bool at_one_place = true;
  for (const Step& step : waiting_) {
    if (step.operand(1) != 0 || barrier_number(step) != barrier_number(first)) return false;
    arrived += step.lanes.count();
    at_one_place = at_one_place && is_with(step, first) && !in_other_rounds(step, first);
  }
  u64 live = 0;
  for (const Subgroup& subgroup : block.subgroups) live += subgroup.live.count();
  if (arrived < live) return false;
  if (!at_one_place || (!program_.is_cuda() && live < grid_.block.volume()))
    tell(&Observer::missed_threads, waiting_);
  pass_barrier(block, waiting_);
  return true;
}

// CUDA's barrier for some of a block's warps, each of which counts as full.
bool Machine::pass_counted_barrier(Block& block, const Step& first) {
  const u32 number = barrier_number(first);
  u64 warps = arrivals_at(block, number);
  if (!first.sync().waits || (first.operand(1) == 0 && warps == 0)) return false;
  const u64 wanted = first.operand(1) != 0 ? first.operand(1) : grid_.block.volume();
  std::vector<Step> steps;
  for (const Subgroup& warp : block.subgroups) {
    const std::vector<Step> strands = whole_warp(waiting_, warp, first);
    if (strands.empty() || has_arrived(warp, number)) continue;
    std::ranges::copy(strands, std::back_inserter(steps));
    if (++warps * grid_.width < wanted) continue;
    pass_barrier(block, steps);
    return true;
  }
  return false;
}

// Returns whether the warp of `first` has gone on.
bool Machine::count_arrival(Block& block, const Step& first) {
  const u32 number = barrier_number(first);
  Subgroup& warp = block.subgroups[first.subgroup.number];
  if (has_arrived(warp, number))
    throw Unsupported("a warp comes to barrier {} again before it is full", number);
  if (first.sync().waits) return false;
  const std::vector<Step> strands = whole_warp(waiting_, warp, first);
  if (strands.empty()) return false;

  warp.arrivals |= u32{1} << number;
  const bool fills = arrivals_at(block, number) * grid_.width >= first.operand(1);
  tell(&Observer::arrived, strands, fills);
  if (fills) reset_arrivals(block, number);
  for (const Step& strand : strands) resume(warp, strand);
  return true;
}

void Machine::pass_barrier(Block& block, std::span<const Step> steps) {
  tell(&Observer::met, steps, Scope::block);
  reset_arrivals(block, barrier_number(steps[0]));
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

}  // namespace lanewise::sim
