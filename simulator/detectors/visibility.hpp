#pragma once

#include <set>

#include "simulator/detectors/shadow.hpp"

namespace lanewise::sim {

// Vulkan's "Availability and Visibility", for one storage class: whether a write that happens
// before an access is also "Location-Ordered" before it. It must be made available and then visible
// at a scope that holds both threads. A coherent access does so itself; for any other, a fence or
// another access of the same place can.
class Visibility {
 public:
  // One lane's access.
  struct Viewer {
    const Block& block;
    u32 slot;
    const Access& access;
    u64 location;
    bool writes;
  };

  Visibility(const Grid& grid, const RecordFormat& format, const HappensBefore& order, u8 memory);

  // Whether some access of the program relies on another operation for it.
  [[nodiscard]] bool is_tracked() const { return is_tracked_; }

  void start(const Block& block);
  void forget(const Block& block) { made_available_.erase(block.serial); }
  // Once the order has heard of the fence, the barrier or the atomic.
  void synchronized(const Step& step, const Sync& sync, u32 now);
  void overwrote(Record write, const Viewer& writer, Record later);
  void loaded(Record write, const Viewer& reader, Scope apart);

  [[nodiscard]] bool is_visible(Record earlier, bool was_write, const Viewer& viewer,
                                Scope apart) const;

 private:
  // An availability operation, by each of some lanes.
  struct MadeAvailable {
    u32 time;
    Scope scope;
    u32 first_slot;
    Lanes lanes;
  };
  using MadeVisible = std::array<Past, 3>;     // at a thread's last one of each level
  using PlacedWrite = std::pair<Record, u64>;  // and its location, since a loop repeats a record
  using Precedes = std::function<bool(const Stamp&)>;

  struct BlockState {
    std::vector<MadeVisible> made_visible;                // by slot
    std::set<std::pair<u32, PlacedWrite>> loaded_writes;  // that a slot's own load made visible
  };

  [[nodiscard]] const Access& access_of(Record record) const;
  [[nodiscard]] bool is_available(Record write, u64 location, Scope apart,
                                  const Precedes& precedes) const;
  [[nodiscard]] bool is_visible_by_a_fence(Record write, const Viewer& reader, Scope apart) const;

  const Grid& grid_;
  const RecordFormat& format_;
  const HappensBefore& order_;
  u8 memory_;
  bool is_tracked_ = false;
  std::map<u32, Scope> narrowest_loads_;  // by region, of those that are not private
  std::unordered_map<u64, std::vector<MadeAvailable>> made_available_;  // by block, in order
  std::map<PlacedWrite, Record> overwrites_;  // by the same thread, at a wider scope
  std::vector<BlockState> blocks_;            // by seat
};

}  // namespace lanewise::sim
