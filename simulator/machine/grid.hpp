#pragma once

#include "common/backend/variation.hpp"
#include "simulator/memory/address_space.hpp"

namespace lanewise::sim {

class Heap;

// One launch of a program: its threads and its memory. It lasts as long as an undefined value in
// memory refers to it.
struct Grid : std::enable_shared_from_this<Grid> {
  std::shared_ptr<const Program> program;
  Dim3 blocks;
  Dim3 block;
  u64 shared_bytes = 0;  // dynamic
  u32 width = 0;
  std::vector<u32> threads;  // for each lane of each subgroup, its index in the block, or kNone

  const AddressSpace* memory = nullptr;
  std::vector<Window> arguments;  // for the regions that the launch supplies
  Dim3 first_block{0, 0, 0};      // what is added to each block's position
  Address workspace = 0;          // of a cooperative launch, whose blocks can all be resident
  Heap* heap = nullptr;

  [[nodiscard]] u64 size_of(const Region& region) const {
    return region.is_dynamic ? shared_bytes : region.size;
  }
  // Windows are counted: first the program's regions, and then the allocations. Null for a region.
  [[nodiscard]] const Allocation* allocation_at(u32 window) const {
    const auto regions = static_cast<u32>(program->regions.size());
    return window < regions ? nullptr : &(*memory)[window - regions];
  }
  [[nodiscard]] u32 slots() const { return static_cast<u32>(threads.size()); }
  [[nodiscard]] u32 subgroups() const { return slots() / width; }
};

// Grid::threads for a block. An order that does not apply to its shape leaves it by rows.
std::vector<u32> assign_lanes(Dim3 block, u32 width, LaneOrder order, u64 seed);

// So many blocks can always be resident, unless a variation says that one can.
constexpr u64 kReversedRun = 16;

// The numbers below `count`, in the order of a schedule.
class Ordering {
 public:
  // With `shuffle`, they come in order but for that seed's shuffling of each few.
  Ordering(u64 count, Schedule schedule, u64 seed, std::optional<u64> shuffle = {});
  u64 operator[](u64 position) const;

 private:
  u64 count_;
  u64 start_ = 0;
  u64 step_ = 1;
  u64 reversed_run_ = 1;
  std::optional<u64> shuffle_;
};

// Up to `most` blocks that stand for a grid, the most telling first: `first`, the last, the edges
// of each axis, and seeded others. So a larger sample holds a smaller one.
std::vector<u64> sample_blocks(Dim3 grid, u64 most, u64 seed, u64 first);

Dim3 position_in(Dim3 size, u64 index);

}  // namespace lanewise::sim
