#include "simulator/machine/places.hpp"

#include "simulator/machine/block.hpp"

namespace lanewise::sim {

bool find_places(const Addressing& addressing, Lanes lanes, u32 row_lanes, Places& places) {
  PerLane<u64> all;
  u64 lowest = ~u64{0};
  u64 highest = 0;
  bool fits = true;
  lanes.for_each([&](u32 lane) {
    const u64 index = addressing.indices == nullptr ? 0 : addressing.indices[lane];
    fits = fits && (addressing.count == 0 || index < addressing.count);
    all[lane] =
        index * addressing.stride +
        (addressing.bases == nullptr ? 0
                                     : reinterpret_cast<const WideLane*>(addressing.bases)[lane]);
    lowest = std::min(lowest, all[lane]);
    highest = std::max(highest, all[lane]);
  });
  if (!fits || highest - lowest >= Places::kMostReach) return false;
  places.lowest = lowest;
  places.reach = static_cast<u32>(highest - lowest);
  places.delta_bits = 0;
  places.is_run = lanes.count() == row_lanes;
  lanes.for_each([&](u32 lane) {
    places.delta_bits |= places.deltas[lane] = static_cast<u32>(all[lane] - lowest);
    places.is_run = places.is_run && places.deltas[lane] == lane * addressing.bytes;
  });
  places.has_no_gaps = places.is_run || places.reach == 0;
  return true;
}

void gather(const std::byte* lowest, u64, const Places& places, u32 size, Lanes lanes, u32,
            u32* row) {
  lanes.for_each([&](u32 lane) {
    const u64 bits = read_number(lowest + places.deltas[lane], size);
    if (size == 8)
      reinterpret_cast<WideLane*>(row)[lane] = bits;
    else
      row[lane] = static_cast<u32>(bits);
  });
}

Lanes scatter(std::byte* lowest, const Places& places, u32 size, Lanes lanes, const u32* row) {
  return lanes.where([&](u32 lane) {
    const u64 bits =
        size == 8 ? reinterpret_cast<const WideLane*>(row)[lane] : row[lane] & low_mask(8 * size);
    const u64 old = read_number(lowest + places.deltas[lane], size);
    write_number(lowest + places.deltas[lane], size, bits);
    return old != bits;
  });
}

}  // namespace lanewise::sim
