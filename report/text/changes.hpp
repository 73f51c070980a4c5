#pragma once

// What changed between two runs. docs/reports.md has the rules.

#include <string>
#include <vector>

#include "common/result/result.hpp"
#include "report/text/terminal.hpp"

namespace lanewise {

struct Change {
  // From the gravest, which is the order in which they are shown.
  enum class Kind { new_failure, slower, still_failing, verdict, faster, fixed, removed, added };

  Kind kind = Kind::verdict;
  std::string label;
  std::string before;
  std::string after;
  std::string amount;  // for a time: "+12.3%, noise 1.1%"
  std::string cause;   // for a failure or a skip
};

struct Comparison {
  double threshold = 0;
  std::vector<std::string> warnings;
  std::vector<Change> changes;
  std::size_t shared_cases = 0;
  std::size_t compared_times = 0;
  bool is_partial = false;  // A run was cut short.

  // A new failure, a significant slowdown, or cases that could have had either and did not run.
  [[nodiscard]] bool has_regressed() const;
};

// A time has changed only if it moved by more than both runs' noise together, and by more than the
// share `threshold`.
Comparison compare_runs(const Report& before, const Report& after, double threshold);

std::string describe_comparison(const Comparison& comparison, const Style& style);

}  // namespace lanewise
