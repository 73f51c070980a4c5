#pragma once

#include "simulator/detectors/races.hpp"

namespace lanewise::sim {

// "Fence-SC order": total fences fall in one order, and a thread sees what came before any that
// precedes its own. That is what keeps two threads which each store, fence and load from both
// reading old values. A fence takes its place as late as it can: at its block's next atomic access.
class FenceOrder {
 public:
  explicit FenceOrder(RaceCheck& races) : races_(races) {}

  void start(const Block& block);
  void fence(const Step& step, const Sync& sync);
  void place_fences(const Block& block);

  // Whether a fence of the thread, or one that happens before it, has put `access` before it.
  [[nodiscard]] bool puts_before(const Stamp& access, u8 memory, const Block& block,
                                 u32 slot) const;

 private:
  using Clocks = std::array<VectorClock, 2>;  // for shared memory and for buffers

  struct Fence {
    Stamp stamp;
    Clocks clocks;
  };
  struct BlockState {
    std::map<std::pair<u32, Scope>, Fence> waiting;  // by slot, with all that precedes each
    std::map<u32, Fence> placed;  // a slot's first, with all that the slot's fences came after
    Clocks fenced;
  };

  RaceCheck& races_;
  std::vector<BlockState> blocks_;  // by seat
  Clocks fenced_in_device_;
};

}  // namespace lanewise::sim
