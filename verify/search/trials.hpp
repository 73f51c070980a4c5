#pragma once

#include "verify/search/simplify.hpp"
#include "verify/search/sizes.hpp"

namespace lanewise {

// Runs the search's cases on every core, keeps count, and stops at the first that fails. Rounds
// have one size on every machine, and their outcomes are taken in order.
class Trials {
 public:
  static constexpr std::size_t kRound = 16;

  // What a part of the search may spend, unless a number of cases was asked for.
  struct Allowance {
    u64 work = 0;
    std::size_t builds = 5;  // of other code, since the search began
  };
  enum class Kind {
    plain,
    at_all_widths,  // and not only at the first and one other
    far,            // with more room for one block, which may have much to do
    steering,
  };

  // It first gauges what the declared case costs.
  Trials(const TrialRunner& runner, const SizeSpace& sizes, const Case& declared);

  // The largest extent at which a case is cheap.
  [[nodiscard]] long double modest_extent() const;
  [[nodiscard]] bool is_over() const { return failure || endless || cases_left_ == 0U; }
  [[nodiscard]] bool can_afford(const Allowance& allowance) const {
    return !is_over() && (cases_left_ || allowance.work > 0);
  }

  // Leaves out those that have been tried, unless they are for steering. Returns what each case has
  // met, as far as it has got.
  std::vector<std::vector<MetComparison>> run(std::span<const Case> cases, Kind kind,
                                              Allowance& allowance);

  std::optional<Failure> failure;
  std::optional<Case> endless;  // It is not shrunk, since each try takes seconds.
  SearchSummary summary;        // but for its params
  std::map<std::string, std::set<Value>> values_tried;
  LineCoverage lines;

 private:
  std::optional<SearchTrial> admit(const Case& request, Kind kind, const Allowance& allowance);
  [[nodiscard]] u64 likely_cost(const SearchTrial& trial) const;
  [[nodiscard]] std::vector<TrialOutcome> run_round(std::span<const SearchTrial> round) const;
  void take(const SearchTrial& trial, TrialOutcome outcome);

  const TrialRunner& runner_;
  const SizeSpace& sizes_;
  std::vector<u32> widths_;
  std::optional<u64> cases_left_;
  long double work_of_an_element_ = 0;
  u64 work_of_a_block_ = 0;
  u64 runs_of_a_case_ = 0;
  u64 admitted_ = 0;
  u64 references_run_ = 0;
  std::set<std::string> builds_;
  std::set<std::string> sizes_seen_;
  std::set<std::pair<std::string, std::map<std::string, InputPattern>>> tried_;
};

}  // namespace lanewise
