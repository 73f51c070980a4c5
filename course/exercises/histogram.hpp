#pragma once

#include <string>

#include "common/plan/builder.hpp"

namespace lanewise {

struct HistogramTuning {
  u32 block = 1024;
  u32 items = 4;  // 16-byte loads a thread and tile
  u32 blocks_per_sm = 1;
};

// Adds the counts of the bytes of "x" to the start of `bins`: 256 for each of 1 or 4 `places`.
void launch_histogram(PlanBuilder& plan, const std::string& bins, u32 places,
                      const HistogramTuning& tuning = {});

}  // namespace lanewise
