#pragma once

// Finds which of several settings of a case's params is the fastest on this device. `tune` keeps
// the answers; a timed case that has none for its form asks on the spot.

#include "common/plan/case.hpp"
#include "common/run/open_device.hpp"

namespace lanewise {

struct Trial {
  std::vector<std::optional<double>> times_us;  // nothing for a candidate that cannot run
  std::optional<std::size_t> fastest;
  std::optional<std::size_t> wrong;  // the first whose result was, which then has no time
};

// Checks and times `side`, or both sides, with each candidate's changes to the params. The first
// that can run keeps its place unless another beats it beyond doubt.
Trial try_candidates(OpenDevice& opened, const Case& request, std::optional<Api> side,
                     std::span<const Settings> candidates);

// "bulk-128x128/4"
std::string label_of(const Settings& candidate);

// Tries the forms of each side of a timed case that leaves its own at `fastest`, and sets the
// winners in `request`. A form that gives a wrong result is set instead, so that the case fails.
PerApi<FormTrial> choose_forms(OpenDevice& opened, Case& request);

}  // namespace lanewise
