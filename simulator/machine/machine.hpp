#pragma once

#include "simulator/machine/events.hpp"
#include "simulator/machine/vector_code.hpp"

namespace lanewise::sim {

// What the launches of one run have come to so far.
struct Usage {
  u64 work = 0;             // in the units of the budget
  u64 most_iterations = 0;  // of all loops, by one subgroup
  bool has_polled = false;  // Some thread read memory that is meant to change under it.
};

// Runs one launch. A subgroup runs an instruction for all of a strand's lanes at once, and always
// runs its hindmost strand, so lanes meet again as soon as their paths do.
class Machine {
 public:
  Machine(const Grid& grid, const SimulatorOptions& options, std::span<Observer* const> observers,
          Usage& usage);

  // False if it hung or trapped. Throws OverBudget.
  bool run();

 private:
  // In schedule.cpp: which block runs, and which of its subgroups.
  struct Resident {
    std::unique_ptr<Block> block;
    u64 changes = 0;       // to memory, when it last ran
    u64 quiet_rounds = 0;  // since the last of them
    u64 fingerprint = 0;
    bool repeats = false;  // It has been in this state before, with the same memory.
  };
  bool advance(Resident& resident);
  void watch_for_repeat(Resident& resident) const;
  void check_budget() const;

  // In execute.cpp: one subgroup. Each returns true if it stopped only to let others run.
  bool run_subgroup(Block& block, Subgroup& subgroup);
  bool run_strand(Block& block, Subgroup& subgroup, Strand strand);
  bool run_other(Block& block, Subgroup& subgroup, const Step& step);
  u32 take_branch(Subgroup& subgroup, const Step& step, Lanes& lanes);
  bool loop_back(Subgroup& subgroup, Strand strand);
  void unset(Block& block, RegisterFile& registers, const Step& step) const;
  void check_defined(const Step& step, Register value, Use use) const;
  static void park(Subgroup& subgroup, Strand strand);

  // In access.cpp.
  void access(RegisterFile& registers, const Step& step);
  bool load_constant(RegisterFile& registers, const Step& step) const;
  void access_window(RegisterFile& registers, const Step& step, u32 window);
  Lanes drop_strays(RegisterFile& registers, const Step& step, u32 window, u32 bytes);
  void load(RegisterFile& registers, const Step& step, u32 window) const;
  Lanes store(RegisterFile& registers, const Step& step, u32 window) const;
  void update(RegisterFile& registers, const Step& step, AccessEvent& event) const;
  [[nodiscard]] u64 place_of(const Step& step, const Window& window, u32 lane) const;
  [[nodiscard]] Taint taint_at(const Step& step, u32 window, u32 lane, u32 skipped) const;

  // In meet.cpp: lanes that wait for one another.
  bool arrive_at_collective(Subgroup& subgroup, const Step& step);
  bool release_collectives(Block& block, Subgroup& subgroup, bool by_force);
  void run_together(Subgroup& subgroup, std::span<const Step> parts);
  bool release_uniform_checks(Block& block, bool all);
  void check_rule(const Step& step) const;
  void break_deadlock(Block& block);
  void collect(const Block& block, const Subgroup& subgroup, Strand::State state);
  static void resume(Subgroup& subgroup, const Step& step);

  // In barriers.cpp: the barriers of a block.
  bool release_barriers(Block& block, bool by_force);
  bool pass_barrier_of_all(Block& block);
  bool pass_counted_barrier(Block& block, const Step& first);
  bool count_arrival(Block& block, const Step& first);
  void pass_barrier(Block& block, std::span<const Step> steps);

  template <class... Parameters, class... Arguments>
  void tell(void (Observer::*event)(Parameters...), Arguments&&... arguments) const {
    for (Observer* observer : observers_) (observer->*event)(arguments...);
  }

  const Grid& grid_;
  const Program& program_;
  const SimulatorOptions& options_;
  std::span<Observer* const> observers_;
  Usage& usage_;
  std::vector<VectorStep> steps_;
  bool reports_steps_ = false;

  u64 work_before_ = 0;
  u64 finished_blocks_ = 0;
  u64 changes_ = 0;     // how many stores have changed memory that threads share
  u64 polls_ = 0;       // how many loads could be waiting for one
  u64 polls_seen_ = 0;  // by the end of the last iteration
  u32 turn_left_ = 0;   // iterations, before the subgroup lets others run
  bool has_trapped_ = false;

  PerLane<u64> offsets_{};
  std::vector<Step> waiting_;
};

// Runs a collective other than a barrier, for all the lanes of `parts` together. Returns the
// work that it took beyond the usual.
u64 run_collective(RegisterFile& registers, std::span<const Step> parts);
u64 multiply_matrices(RegisterFile& registers, const Step& step);

}  // namespace lanewise::sim
