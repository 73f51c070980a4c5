#pragma once

// Looks for a size or an input, within what a pair's manifest allows, at which it fails. What is
// tried follows from the seed and from work counted, so every machine gives one verdict.

#include "common/run/open_device.hpp"

namespace lanewise {

struct SearchOptions {
  std::optional<u64> cases;    // how many to try; by default, what a few seconds' work allows
  u64 sharers = 1;             // how many cases of one pair divide that among them
  std::set<std::string> held;  // params that keep their values
  std::optional<std::string> profile;  // whose limits a shader is held to, at every width
  // Sources that are known to be right. The case's own are held to their outputs, and a case that
  // they fail themselves does not count.
  std::optional<Grading> solution;
  std::vector<Finding> ignored;
};

struct Searched {
  SearchSummary summary;
  LineCoverage lines;

  // Of the first case that failed, once it is shrunk.
  std::vector<Finding> findings;
  std::optional<Case> failing;  // Its `lanes` are those that it takes to see them.

  // In place of those, a case that the solution finishes, and the case's own sources do not.
  std::optional<std::string> endless_case;
};

// `request` is a pair's case, which is not itself judged. Only the simulator runs, and only the
// case's `sides`. A case that cannot be examined is counted, and is no failure.
Searched search(const OpenDevice& opened, const Case& request, const SearchOptions& options);

}  // namespace lanewise
