#pragma once

// What the simulator counts of a launch, and what a puzzle or an assignment may limit.

#include <array>
#include <cstdint>
#include <map>
#include <string>

namespace lanewise {

// The first five are the most that one thread does, and the others are of a whole launch.
enum class Cost {
  reads,
  writes,
  shared_reads,
  shared_writes,
  barriers,
  atomics,
  sectors,
  bank_conflicts,
};

// As a manifest spells them, in that order.
inline constexpr std::array kCostNames{"reads",    "writes",  "shared_reads", "shared_writes",
                                       "barriers", "atomics", "sectors",      "bank_conflicts"};

using Costs = std::map<std::string, std::uint64_t>;  // by those names

}  // namespace lanewise
