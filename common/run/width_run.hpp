#pragma once

// The worker's half of --portability: one case at the one width that the worker has.

#include <map>
#include <string>

#include "common/plan/case.hpp"
#include "common/result/result.hpp"

namespace lanewise {

class OpenDevice;

// The outputs that should be the same at every width, as one width made them.
struct Snapshot {
  u32 width = 0;  // 0 until a width has run
  std::map<std::string, Data> outputs;
};

struct WidthRun {
  Portability part;  // `widths` is empty if the case did not run
  Snapshot snapshot;
};

// Holds the outputs to `standard`, or returns them if there is no standard yet.
WidthRun run_at_width(OpenDevice& opened, const Case& request, const Snapshot& standard);

}  // namespace lanewise
