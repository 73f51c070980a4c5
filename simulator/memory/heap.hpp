#pragma once

#include <map>
#include <vector>

#include "simulator/memory/address_space.hpp"

namespace lanewise::sim {

// What kernels take with malloc and new. Each piece is an allocation, so its bounds are checked and
// it outlives its launch. A launch may be undone, so nothing is really freed until it is settled.
class Heap {
 public:
  static constexpr u64 kDefaultBytes = 8 << 20;  // CUDA's

  explicit Heap(AddressSpace& memory) : memory_(memory) {}

  u64 limit = kDefaultBytes;

  // Gives 0 if there is no room.
  Address allocate(u64 size);
  // Returns whether it was the start of a live piece.
  bool release(Address address);

  // Each is for all that has happened since the last of either.
  void settle();
  void undo();
  // Frees every piece.
  void clear();

 private:
  AddressSpace& memory_;
  std::map<Address, u64> sizes_;  // of the live pieces
  u64 bytes_ = 0;
  u64 made_ = 0;
  std::vector<Address> allocated_;
  std::vector<std::pair<Address, u64>> released_;
};

}  // namespace lanewise::sim
