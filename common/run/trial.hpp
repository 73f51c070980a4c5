#pragma once

#include <list>
#include <optional>

#include "common/check/contestant.hpp"
#include "common/exercises/facts.hpp"
#include "common/report/result.hpp"
#include "common/run/rig.hpp"

namespace lanewise {

// One plan on one rig: every side and the baseline are checked, and may then be timed.
class Trial {
 public:
  // Throws Unsupported if no side can run the plan. Both arguments must outlive the trial.
  Trial(Rig& rig, const Plan& plan);

  // Adds a plan that is checked now, and timed in the same race. Its findings count as the trial's.
  void add_control(Plan plan);

  // Does nothing if a check has failed. Checks again afterwards.
  void time();

  // All but the case's name, params and facts.
  [[nodiscard]] Result result() const;

  [[nodiscard]] std::vector<ObservedSide> observed() const;

  [[nodiscard]] bool has_findings(Api api) const;

  // The driver's known faults that the shaders could meet.
  [[nodiscard]] std::vector<std::string> caveats() const;

 private:
  struct Entry {
    Api api;
    Contestant contestant;
    std::optional<Rounds> rounds;
    std::vector<PassTime> passes;
  };

  [[nodiscard]] std::vector<KernelStats> stats(const Entry& side) const;
  [[nodiscard]] std::vector<PassTime> time_passes(const Entry& side, const Rounds& whole) const;
  [[nodiscard]] bool has_findings() const;

  void enter_sides();
  void enter_baseline();
  [[nodiscard]] std::vector<Finding> findings() const;
  [[nodiscard]] std::vector<LooseRule> loose_rules() const;
  [[nodiscard]] Status passing_status() const;
  [[nodiscard]] SideResult side_result(const Entry& side) const;
  [[nodiscard]] BaselineResult baseline_result() const;

  Rig& rig_;
  const Plan& plan_;
  std::vector<Entry> sides_;
  std::optional<Entry> baseline_;
  std::string baseline_build_;
  std::list<Plan> control_plans_;
  std::vector<Entry> controls_;
  std::vector<std::string> notes_;
};

}  // namespace lanewise
