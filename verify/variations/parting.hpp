#pragma once

#include <set>

#include "verify/variations/simulated_run.hpp"

namespace lanewise {

// Says where a pair's output began to depend on a variation: it runs the case twice more, and finds
// the first line at which some thread does otherwise.
class Partings {
 public:
  explicit Partings(const SimulatedRun& standard, Api api = Api::vulkan)
      : standard_(standard), api_(api) {}

  // Adds that line to the differences among `findings`, which a run with `variation` has and the
  // standard does not. Only the first that is given for an output will be shown, so only it is
  // located.
  void locate(const Variation& variation, std::vector<Finding>& findings);

 private:
  [[nodiscard]] std::shared_ptr<const Observations> trail_with(const Variation& variation) const;

  const SimulatedRun& standard_;
  Api api_;
  std::shared_ptr<const Observations> standard_trail_;
  std::set<std::tuple<std::string, FindingKind, bool>> located_;
};

}  // namespace lanewise
