#pragma once

#include <map>

#include "common/run/plan_run.hpp"

namespace lanewise {

// The outputs of one run, for other runs of the same case to be held to.
struct Snapshot {
  u32 width = 0;  // 0 until there has been a run
  std::map<std::string, Data> outputs;
  std::string name;  // "at 32 lanes"
};

// One side's outputs, but for those that it cannot repeat.
Snapshot snapshot_of(const Plan& plan, const CheckedWorkload& side, u32 width);

// A finding of `kind` for each output that breaks its rule against `standard`. One that is
// width_dependent counts only at the standard's own width.
std::vector<Finding> differences(const Plan& plan, const Snapshot& ours, const Snapshot& standard,
                                 FindingKind kind);

}  // namespace lanewise
