#include "common/exercises/residency.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace lanewise {

Residency calculate_residency(const SmLimits& sm, const BlockNeeds& block, u64 width) {
  const auto fitting = [](u64 room, u64 need) {
    return need == 0 ? std::numeric_limits<u32>::max() : room / need;
  };
  const u64 warps = ceil_div(block.threads, width);
  const u64 warp_registers = round_up(block.registers * width, sm.register_unit);
  const u64 warps_by_registers =
      fitting(sm.registers / sm.partitions, warp_registers) * sm.partitions;
  const u64 shared_bytes = round_up(block.shared_bytes + sm.shared_reserved, sm.shared_unit);

  const std::array<Residency, 4> limits{{
      {.blocks = fitting(sm.warps, warps), .limited_by = "warps"},
      {.blocks = fitting(warps_by_registers, warps), .limited_by = "registers"},
      {.blocks = fitting(sm.shared_bytes, shared_bytes), .limited_by = "shared memory"},
      {.blocks = sm.blocks, .limited_by = "block slots"},
  }};
  Residency tightest = *std::ranges::min_element(limits, {}, &Residency::blocks);
  tightest.percent = 100.0 * static_cast<double>(tightest.blocks * warps) / sm.warps;
  return tightest;
}

}  // namespace lanewise
