#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace lanewise {

// What a compiler made of one pass. A figure is absent where its API does not say.
struct KernelStats {
  std::string name;
  std::optional<std::uint64_t> registers;
  std::optional<std::uint64_t> shared_bytes;
  std::optional<std::uint64_t> stack_bytes;
  std::optional<std::uint64_t> spill_store_bytes;
  std::optional<std::uint64_t> spill_load_bytes;
  std::optional<std::uint64_t> code_bytes;
  std::optional<std::uint64_t> blocks_per_sm;  // from CUDA's occupancy API

  // Worked out from the figures above, where the SM's limits are known.
  std::optional<std::uint64_t> calculated_blocks_per_sm;
  std::optional<double> occupancy_percent;

  bool operator==(const KernelStats&) const = default;
};

}  // namespace lanewise
