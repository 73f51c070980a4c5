#pragma once

#include <list>
#include <optional>

#include "common/check/checked_workload.hpp"
#include "common/result/result.hpp"
#include "common/run/observation.hpp"
#include "common/run/open_device.hpp"

namespace lanewise {

// One plan on one device: every side and the baseline are checked, and may then be timed.
class PlanRun {
 public:
  // Throws Unsupported if no side can run the plan. Both arguments must outlive it.
  PlanRun(OpenDevice& opened, const Plan& plan);

  // Adds a plan that is checked now, and timed in the same race. Its findings count as this run's.
  void add_control(Plan plan);

  // Does nothing if a check has failed. Checks again afterwards.
  void time();

  // All but the case's name, params and facts.
  [[nodiscard]] Result result() const;

  [[nodiscard]] std::vector<ObservedSide> observed() const;

  [[nodiscard]] std::vector<Finding> findings() const;
  [[nodiscard]] bool has_findings(Api api) const;

  // The driver's known faults that the shaders could meet.
  [[nodiscard]] std::vector<Note> caveats() const;
  // Null for a side that did not run.
  [[nodiscard]] const CheckedWorkload* side(Api api) const;
  // Throws again what kept a side from running, if that was the simulator's budget.
  void require_within_budget() const;

  // A side's `differs` finding for one output, if it has one among the elements not `excused`.
  [[nodiscard]] std::optional<Finding> difference(Api api, std::size_t buffer,
                                                  const ElementFilter& excused) const;
  // The outputs of which a sample of blocks has left no element to compare.
  [[nodiscard]] std::vector<std::string> unjudged_outputs() const;

 private:
  struct Participant {
    Api api;
    CheckedWorkload checked;
    std::optional<Rounds> rounds;
    std::vector<PassTime> passes;
  };

  [[nodiscard]] std::vector<KernelStats> stats(const Participant& side) const;
  [[nodiscard]] std::vector<PassTime> time_passes(const Participant& side,
                                                  const Rounds& whole) const;
  [[nodiscard]] bool has_findings() const;

  void enter_sides();
  void enter_side(Api api, std::optional<Participant>& entered);
  void enter_baseline();
  void choose_baseline_form();
  [[nodiscard]] std::vector<LooseRule> loose_rules() const;
  [[nodiscard]] std::optional<Coverage> coverage() const;
  [[nodiscard]] Status passing_status() const;
  [[nodiscard]] SideResult side_result(const Participant& side) const;
  [[nodiscard]] BaselineResult baseline_result() const;

  OpenDevice& opened_;
  const Plan& plan_;
  std::vector<Participant> sides_;
  std::optional<Participant> baseline_;
  PreparedBaseline library_;  // all but its workload
  FormTrial baseline_forms_;
  std::vector<std::string> disturbances_;
  std::list<Plan> control_plans_;
  std::vector<Participant> controls_;
  std::vector<Note> notes_;
  PerApi<std::optional<Gap>> refusals_;  // why a side that has work and a backend did not run
  PerApi<std::optional<OverBudget>> over_budget_;
};

}  // namespace lanewise
