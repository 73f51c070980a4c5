// One case at one subgroup width, as a part of --portability or of --lanes.
#pragma once

#include "common/plan/case.hpp"
#include "common/result/result.hpp"
#include "verify/variations/snapshot.hpp"

namespace lanewise {

struct WidthRun {
  Portability part;  // `widths` is empty if the case did not run
  Snapshot snapshot;
  std::string refusal;               // why a real device did not run it
  bool has_output = false;           // of at least one element, and something was stored
  std::vector<std::string> caveats;  // the driver's known faults, if there are findings
  LineCoverage lines;                // on the simulator
};

// What the shader's side of `run` says about its width. Its outputs are held to `standard`, or are
// returned if there is no standard yet. `name` says how it differs, if not by its width.
WidthRun width_run_of(const Plan& plan, const PlanRun& run, u32 width, const Snapshot& standard,
                      const std::string& name = "");

// Likewise, at the one width that a real device is open at.
WidthRun run_at_width(OpenDevice& opened, const Case& request, const Snapshot& standard);

// The width that a plan's shaders all require, if they do.
std::optional<u32> required_width(const Plan& plan);

// A plan that is too large for a device still has demands to report, and one that adapts its grid
// to the device should adapt to the others too.
Device portable_view(Device device);

// The findings of several widths, one for each fault. One that some width is free of depends on
// the width.
std::vector<Finding> distinct_findings(std::span<const Portability> parts);

}  // namespace lanewise
