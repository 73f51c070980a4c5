#pragma once

// Where a whole subgroup's access lies, so that its values can be moved at once.

#include <array>

#include "common/data/element.hpp"

namespace lanewise::sim {

// The lanes of one access, close enough together for 32 bits.
struct Places {
  static constexpr u32 kMostReach = 1U
                                    << 28;  // Lanes within one aligned stretch of this always are.

  alignas(64) std::array<u32, 128> deltas{};  // from the lowest; 0 for a lane that takes no part
  u64 lowest = 0;
  u32 reach = 0;             // the largest delta
  u32 delta_bits = 0;        // Every delta is a multiple of the lowest of these.
  bool has_no_gaps = false;  // All lanes are at one place, or each is just past the one before.
  u32 step = 0;              // from lane to lane in the latter case, if they are the whole row

  // What they were found for. An instruction's lanes mostly lie as they did the last time.
  std::array<u64, 2> chosen{};
  u32 bytes = 0;
};

// How to work out each lane's place: base + index x stride.
struct Addressing {
  const u32* bases = nullptr;    // a wide row, or null for zeros
  const u32* indices = nullptr;  // a row, or null
  u64 stride = 0;
  u64 count = 0;  // if not 0, an index must be less
  u32 bytes = 0;  // that a lane touches
};

}  // namespace lanewise::sim
