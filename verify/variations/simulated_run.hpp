#pragma once

#include "common/run/run_case.hpp"

namespace lanewise {

// Budgets, in the simulator's units of work. About 2^30 of them take a second.
constexpr u64 kBudgetWhenAsked = u64{1} << 35;
constexpr u64 kBudgetOfAPair = u64{1} << 32;
constexpr u64 kBudgetOfAnExercise = u64{1} << 29;
constexpr u64 kBudgetBesideTiming = u64{1} << 27;  // of an exercise that can be made smaller

// What to simulate, and how.
struct Simulation {
  const Languages* languages = nullptr;
  Case request;
  PerApi<bool> sides;
  SimulatorOptions options;
  bool plans_for_any_device = false;
  std::shared_ptr<const Plan> plan;  // made when it is first needed; it depends on the width

  // The simulator's part of a run on `opened`, with the budget for such a case.
  static Simulation of(const OpenDevice& opened, const Case& request);

  const Plan& planned();
  // The shader alone. It is given room to finish, since the size is settled.
  [[nodiscard]] Simulation varied(const Variation& variation) const;
};

// A simulation that has run.
class SimulatedRun {
 public:
  explicit SimulatedRun(Simulation wanted);
  SimulatedRun(const SimulatedRun&) = delete;
  SimulatedRun& operator=(const SimulatedRun&) = delete;

  // At a smaller size, if the case is past its budget. Throws OverBudget if none will do.
  static std::unique_ptr<SimulatedRun> within_budget(Simulation wanted);

  [[nodiscard]] const Simulation& simulation() const { return simulation_; }
  [[nodiscard]] const Plan& plan() const { return *simulation_.plan; }
  [[nodiscard]] const PlanRun& run() const { return run_; }
  // Null for a side that did not run.
  [[nodiscard]] const Insight* insight(Api api) const;
  // The width that the shader ran at, which it may have required.
  [[nodiscard]] u32 width() const;
  [[nodiscard]] Result result() const { return result_of(opened_, simulation_.request, run_); }

 private:
  Simulation simulation_;
  OpenDevice opened_;
  PlanRun run_;
};

}  // namespace lanewise
