#pragma once

#include "common/run/run_case.hpp"

namespace lanewise {

// Budgets, in the simulator's units of work. About 2^30 of them take a second.
constexpr u64 kBudgetWhenAsked = u64{1} << 35;
constexpr u64 kBudgetOfAPair = u64{1} << 32;
constexpr u64 kBudgetOfAnExercise = u64{1} << 29;
constexpr u64 kBudgetBesideTiming = u64{1} << 27;  // of an exercise that can be made smaller
constexpr u64 kBudgetAsWritten = u64{1} << 27;     // of a user's kernel with -G

// What to simulate, and how.
struct Simulation {
  const Languages* languages = nullptr;
  Case request;
  PerApi<bool> sides;
  SimulatorOptions options;
  bool plans_for_any_device = false;
  // For running a kernel as it is written: 0 only to test a race, and nothing for never.
  std::optional<u64> budget_as_written;
  std::shared_ptr<const Plan> plan;  // made when it is first needed; it depends on the width

  // The simulator's part of a run on `opened`, with the budget for such a case.
  static Simulation of(const OpenDevice& opened, const Case& request);

  const Plan& planned();
};

// A simulation that has run.
class SimulatedRun {
 public:
  explicit SimulatedRun(Simulation wanted);
  SimulatedRun(const SimulatedRun&) = delete;
  SimulatedRun& operator=(const SimulatedRun&) = delete;

  // An exercise that is past its budget runs at a smaller size, and a pair as a sample of blocks.
  // Throws OverBudget if neither will do.
  static std::unique_ptr<SimulatedRun> within_budget(Simulation wanted);

  // One side alone, with room to finish the same blocks.
  [[nodiscard]] Simulation varied(const Variation& variation, Api api = Api::vulkan) const;
  // Where a sample leaves an output with no element to judge, a run at a smaller size that the
  // manifest allows and that leaves none so. Otherwise null.
  [[nodiscard]] std::unique_ptr<SimulatedRun> small_enough_to_judge() const;

  [[nodiscard]] const Simulation& simulation() const { return simulation_; }
  [[nodiscard]] const Plan& plan() const { return *simulation_.plan; }
  [[nodiscard]] const PlanRun& run() const { return run_; }
  // Null for a side that did not run.
  [[nodiscard]] const Insight* insight(Api api) const;
  // Of a side that ran only a sample of its blocks, the one that ran fewest; or null.
  [[nodiscard]] const Insight* sample() const;
  // The width that the shader ran at, which it may have required.
  [[nodiscard]] u32 width() const;
  [[nodiscard]] Result result() const { return result_of(opened_, simulation_.request, run_); }

 private:
  Simulation simulation_;
  Languages languages_;
  OpenDevice opened_;
  PlanRun run_;
};

}  // namespace lanewise
