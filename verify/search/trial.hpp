#pragma once

#include "common/backend/observations.hpp"
#include "verify/search/inputs.hpp"
#include "verify/search/search.hpp"

namespace lanewise {

// One case that the search has made up. The shader runs at each of its `lanes`.
struct SearchTrial {
  Case request;
  u64 budget = 0;  // of each run; past it, a sample of blocks runs
  std::optional<u64> most_blocks;
  bool checks_limits = true;
  bool runs = true;
  bool records_comparisons = false;
  bool locates_partings = false;
};

struct TrialOutcome {
  std::vector<Finding> findings;
  std::vector<u32> lanes;                 // that they need
  std::optional<std::string> unfinished;  // why it could not be examined
  bool is_over_budget = false;
  bool never_ends = false;  // in far more work than the solution takes

  u64 runs = 0;
  u64 work = 0;
  u64 blocks = 0;  // as a Coverage has them
  u64 blocks_run = 0;
  bool has_many_blocks = false;  // in some launch, whether or not they ran
  LineCoverage lines;
  std::vector<MetComparison> comparisons;  // of both sides

  [[nodiscard]] bool is_cut_short() const { return is_over_budget || blocks_run < blocks; }
  // With what it takes to set the runs up.
  [[nodiscard]] u64 cost() const { return work + runs * kCostOfARun; }
  static constexpr u64 kCostOfARun = u64{3} << 20;
};

// Runs trials, on any number of threads at once. Its arguments must outlive it.
struct TrialRunner {
  const OpenDevice& opened;
  const SearchOptions& options;
  std::span<const RandomInput> inputs;

  [[nodiscard]] TrialOutcome run(const SearchTrial& trial) const;

 private:
  [[nodiscard]] TrialOutcome run_once(const SearchTrial& trial) const;
};

}  // namespace lanewise
