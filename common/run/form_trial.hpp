#pragma once

// Finds which of a variant's forms is the fastest on this device, for each side.

#include "common/plan/case.hpp"
#include "common/run/open_device.hpp"

namespace lanewise {

// For each side of a timed case that leaves its form at `fastest`, times those that it can run.
PerApi<FormTrial> try_forms(OpenDevice& opened, const Case& request);

// The same case, with the winners set.
Case in_fastest_forms(Case request, const PerApi<FormTrial>& trials);

}  // namespace lanewise
