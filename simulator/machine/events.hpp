#pragma once

// What the machine tells its observers. Each detector and counter is one.

#include "simulator/machine/block.hpp"
#include "simulator/machine/executable.hpp"

namespace lanewise::sim {

constexpr u32 kBarriers = 16;

// Some lanes of a subgroup at an instruction.
struct Step {
  const Grid& grid;
  const Block& block;
  const Subgroup& subgroup;
  u32 pc;
  Lanes lanes;

  [[nodiscard]] const Instruction& instruction() const { return grid.program->code[pc]; }
  [[nodiscard]] u32 slot(u32 lane) const { return subgroup.number * grid.width + lane; }
  [[nodiscard]] Actor actor(u32 lane) const { return {&grid, block.number, slot(lane), pc}; }

  [[nodiscard]] Step with(Lanes some) const { return {grid, block, subgroup, pc, some}; }

  // What the first lane has in in[index].
  [[nodiscard]] u64 operand(std::size_t index) const {
    return subgroup.registers.get(instruction().in[index], lanes.first());
  }
  // Of a fence or a barrier.
  [[nodiscard]] const Sync& sync() const { return grid.program->sync_of(instruction()); }
};

// Which of CUDA's barriers of a block `step` is at.
inline u32 barrier_number(const Step& step) { return step.operand(0) % kBarriers; }

// The lanes of `step` that wait at the same barrier as `first`, but in another round of a loop.
Lanes in_other_rounds(const Step& step, const Step& first);

// A load, a store or an atomic that is done, by the lanes whose places lie in one window.
struct AccessEvent {
  const Step& step;
  const AccessStep& how;
  u32 window;
  const Window& memory;
  const Places& places;  // in the window
  Lanes wrote;           // all for a store, and for an atomic all but those whose comparison failed
  Lanes changed;         // those of them that changed a byte

  [[nodiscard]] u64 offset(u32 lane) const { return places.lowest + places.deltas[lane]; }

  // The same number for the same byte, whatever memory it is in.
  [[nodiscard]] u64 lowest_location() const {
    return u64{memory.number} << kRangeBits | (memory.begin + places.lowest);
  }
  [[nodiscard]] u64 location(u32 lane) const { return lowest_location() + places.deltas[lane]; }

  // Calls `visit(begin, end)` for the bytes that it touched, where `lowest` stands for the lowest.
  void for_each_extent(u64 lowest, const auto& visit) const {
    if (places.has_no_gaps) return visit(lowest, lowest + places.reach + how.bytes);
    step.lanes.for_each([&](u32 lane) {
      visit(lowest + places.deltas[lane], lowest + places.deltas[lane] + how.bytes);
    });
  }
};

struct StrayEvent {
  const Step& step;
  u32 lane;
  u32 window;  // kNone for an address that is near nothing
  u64 offset;
  u32 bytes;
  bool is_misaligned;
};

enum class Use { branch, address, mask };

class Observer {
 public:
  virtual ~Observer() = default;

  virtual void launch_started(const Grid& /*grid*/) {}
  // What it has done since it started is undone, and it starts again.
  virtual void launch_undone() {}
  virtual void block_started(const Block& /*block*/) {}
  // One that `has_stopped` met an unknown value that it cannot go on without.
  virtual void block_ended(const Block& /*block*/, bool /*has_stopped*/) {}

  // Before every instruction, but only for an observer that asks, since it slows the machine.
  [[nodiscard]] virtual bool wants_steps() const { return false; }
  virtual void stepped(const Step& /*step*/) {}

  // Likewise. Only one that wants steps hears of local memory and of a launch's parameters.
  [[nodiscard]] virtual bool wants_accesses() const { return false; }
  virtual void accessed(const AccessEvent& /*event*/) {}
  virtual void strayed(const StrayEvent& /*event*/) {}
  virtual void used_undefined(const Step& /*step*/, u32 /*lane*/, Use /*use*/,
                              const Origin& /*origin*/) {}

  virtual void fenced(const Step& /*step*/) {}
  // These strands pass a barrier of the block, or of their subgroup, together.
  virtual void met(std::span<const Step> /*steps*/, Scope /*scope*/) {}
  // This warp is counted at a barrier, and goes on. If it `fills` the barrier, none waits there.
  virtual void arrived(std::span<const Step> /*steps*/, bool /*fills*/) {}
  // These lanes wait for `missing`, which cannot come. They go on without them.
  virtual void missed_lanes(const Step& /*step*/, Lanes /*missing*/) {}
  // These strands wait at a barrier that can never be full. They go on all the same.
  virtual void missed_threads(std::span<const Step> /*steps*/) {}

  // `at_fault` are the lanes where the condition fails, that differ from the first, or are absent.
  virtual void broke_rule(const Step& /*step*/, Lanes /*at_fault*/) {}

  // These lanes break a rule that rests on what an image or a pointer turns out to be.
  virtual void misused(const Step& /*step*/, const Rule& /*rule*/) {}
  virtual void printed(const Step& /*step*/) {}

  // Each ends the run. A block that hangs comes back to the same state for ever.
  virtual void trapped(const Step& /*step*/) {}
  virtual void hung(const Step& /*step*/, bool /*others_wait_to_start*/) {}
};

}  // namespace lanewise::sim
