#pragma once

#include "common/backend/variation.hpp"
#include "common/plan/plan.hpp"
#include "simulator/machine/storage.hpp"

namespace lanewise::sim {

// One launch of a program: its threads and its memory. It outlives the run, since findings and
// undefined values refer to it.
struct Grid {
  std::shared_ptr<const Program> program;
  Dim3 blocks;
  Dim3 block;
  u64 shared_bytes = 0;  // dynamic
  u32 width = 0;
  std::vector<u32> threads;  // for each lane of each subgroup, its index in the block, or kNone

  std::span<const Buffer> buffers;
  std::vector<Window> buffer_windows;
  std::vector<Window> arguments;  // for the regions that the launch supplies

  [[nodiscard]] u64 size_of(const Region& region) const {
    return region.is_dynamic ? shared_bytes : region.size;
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
  Ordering(u64 count, Schedule schedule, u64 seed);
  u64 operator[](u64 position) const;

 private:
  u64 count_;
  u64 start_ = 0;
  u64 step_ = 1;
  u64 reversed_run_ = 1;
};

Dim3 position_in(Dim3 size, u64 index);

}  // namespace lanewise::sim
