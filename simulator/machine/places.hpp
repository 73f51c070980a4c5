#pragma once

// Moves a whole subgroup's values between its registers and memory.

#include "simulator/machine/lanes.hpp"

namespace lanewise::sim {

// Where the lanes of one access lie, close enough together for 32 bits.
struct Places {
  static constexpr u32 kMostReach = 1U << 30;

  alignas(64) PerLane<u32> deltas{};  // from the lowest; 0 for a lane that takes no part
  u64 lowest = 0;
  u32 reach = 0;             // the largest delta
  u32 delta_bits = 0;        // those that any delta has
  bool has_no_gaps = false;  // All lanes are at one place, or each is just past the one before.
  bool is_run = false;       // The latter, and they are the whole row.
};

// How to work out each lane's place: base + index x stride.
struct Addressing {
  const u32* bases = nullptr;    // a wide row, or null for zeros
  const u32* indices = nullptr;  // a row, or null
  u64 stride = 0;
  u64 count = 0;  // if not 0, an index must be less
  u32 bytes = 0;  // that a lane touches
};

// False if they lie too far apart, or an index is out of range. A row has `row_lanes`.
bool find_places(const Addressing& addressing, Lanes lanes, u32 row_lanes, Places& places);

// Each moves a number of `size` bytes for each lane; the row is wide if that is 8. `lowest` is the
// lowest place, and `room` how many bytes from there on exist.
void gather(const std::byte* lowest, u64 room, const Places& places, u32 size, Lanes lanes,
            u32 row_lanes, u32* row);
// Returns the lanes that changed a byte. They store in order, so the last one wins.
Lanes scatter(std::byte* lowest, const Places& places, u32 size, Lanes lanes, const u32* row);

}  // namespace lanewise::sim
