#pragma once

#include <string>

#include "common/data/element.hpp"
#include "common/device.hpp"

namespace lanewise {

struct BlockNeeds {
  u64 threads = 0;
  u64 registers = 0;  // for each thread
  u64 shared_bytes = 0;
};

struct Residency {
  u64 blocks = 0;
  double percent = 0;  // of the SM's warps
  std::string limited_by;
};

// How many blocks one SM holds at once, worked out by hand. Of limits that tie, it names the first
// of "warps", "registers", "shared memory" and "block slots".
Residency calculate_residency(const SmLimits& sm, const BlockNeeds& block, u64 width = 32);

}  // namespace lanewise
