#include "common/plan/residency.hpp"

#include <algorithm>
#include <limits>

namespace lanewise {

std::array<Limit, 4> limits_of(const SmLimits& sm, const BlockNeeds& block, u64 width) {
  const auto fitting = [](u64 room, u64 need) {
    return need == 0 ? std::numeric_limits<u32>::max() : room / need;
  };
  const u64 warps = ceil_div(block.threads, width);
  const u64 warp_registers = round_up(block.registers * width, sm.register_unit);
  const u64 warps_by_registers =
      fitting(sm.registers / sm.partitions, warp_registers) * sm.partitions;
  const u64 shared_bytes = round_up(block.shared_bytes + sm.shared_reserved, sm.shared_unit);

  return {{{"warps", sm.warps, warps, fitting(sm.warps, warps)},
           {"registers", sm.registers, warp_registers * warps, fitting(warps_by_registers, warps)},
           {"shared memory", sm.shared_bytes, shared_bytes, fitting(sm.shared_bytes, shared_bytes)},
           {"block slots", sm.blocks, 1, sm.blocks}}};
}

Residency calculate_residency(const SmLimits& sm, const BlockNeeds& block, u64 width) {
  const Limit tightest = std::ranges::min(limits_of(sm, block, width), {}, &Limit::blocks);
  const u64 warps = tightest.blocks * ceil_div(block.threads, width);
  return {tightest.blocks, 100.0 * static_cast<double>(warps) / sm.warps, tightest.name};
}

void add_occupancy(const SmLimits& sm, u64 threads, KernelStats& kernel) {
  if (!kernel.registers || !kernel.shared_bytes) return;
  const Residency residency =
      calculate_residency(sm, {threads, *kernel.registers, *kernel.shared_bytes});
  kernel.calculated_blocks_per_sm = residency.blocks;
  kernel.occupancy_percent = residency.percent;
}

}  // namespace lanewise
