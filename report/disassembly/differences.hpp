#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/device.hpp"
#include "common/plan/kernel_stats.hpp"
#include "report/disassembly/mix.hpp"

namespace lanewise {

// What is known of one launch on one side.
struct LaunchProfile {
  Dim3 grid;
  Dim3 block;
  KernelStats stats;
  std::optional<InstructionMix> mix;  // if its machine code could be read
};

// The measured differences that could make the side `slower` so. There may be none.
std::vector<std::string> differences(const PerApi<std::vector<LaunchProfile>>& launches,
                                     Api slower);

}  // namespace lanewise
