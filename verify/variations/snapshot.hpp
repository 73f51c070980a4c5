#pragma once

#include <map>

#include "common/run/plan_run.hpp"

namespace lanewise {

// The outputs of one run, for other runs of the same case to be held to.
struct Snapshot {
  u32 width = 0;  // 0 until there has been a run
  std::map<std::string, Excerpt> outputs;
  std::string name;  // "at 32 lanes"
};

// One side's outputs, but for those that it cannot repeat.
Snapshot snapshot_of(const Plan& plan, const CheckedWorkload& side, u32 width);

// For a buffer, by its position in the plan, the elements whose difference does not count.
using Excuses = std::function<ElementFilter(std::size_t buffer)>;

// A finding of `kind` for each output that breaks its rule against `standard`. One that is
// width_dependent counts only at the standard's own width.
std::vector<Finding> differences(const Plan& plan, const Snapshot& ours, const Snapshot& standard,
                                 FindingKind kind, const Excuses& excuses = {});

}  // namespace lanewise
