// With no NVIDIA GPU and no reference, only the simulated kernel can say whether what a real Vulkan
// driver wrote is right.
#pragma once

#include "verify/variations/float_doubt.hpp"
#include "verify/variations/snapshot.hpp"

namespace lanewise {

// The outputs that had nothing to be compared with, of a shader that a real driver ran.
struct DriverOutput {
  Snapshot snapshot;
  bool has_known_fault = false;  // that the shader could meet

  // Empty unless the shader ran alone, and with no finding.
  static DriverOutput of(const Plan& plan, const PlanRun& run, const Result& result,
                         const Device& device);
};

// Adds to `verdict` a finding where it differs from the kernel of `run` beyond all doubt about
// floats. Where the simulated shader is right at the driver's width, the driver may be at fault:
// that is a note if it has a known fault, and otherwise a gap.
void hold_to_kernel(const DriverOutput& driver, const SimulatedRun& run, FloatDoubt& doubt,
                    Result& verdict);

}  // namespace lanewise
