#include "simulator/memory/heap.hpp"

#include "common/error.hpp"

namespace lanewise::sim {
namespace {

// CUDA aligns every piece so.
u64 room_for(u64 size) { return round_up<u64>(std::max<u64>(size, 1), 16); }

}  // namespace

void AddressSpace::set_withheld(Address address, bool is_withheld) {
  const u32 number = number_near(address);
  Allocation& allocation = *allocations_[number];
  allocation.is_freed = is_withheld;
  allocation.window.storage = is_withheld ? nullptr : allocation.storage.get();
  allocation.window.size = is_withheld ? 0 : allocation.size;
}

Address Heap::allocate(u64 size) {
  constexpr std::size_t kMostInALaunch = kMostAllocations / 2;
  if (size > limit || bytes_ + room_for(size) > limit) return 0;
  if (allocated_.size() == kMostInALaunch)
    throw Unsupported("the simulator covers {} calls of malloc in one launch", kMostInALaunch);
  const Address address = memory_.allocate({fmt::format("malloc #{}", ++made_), size});
  sizes_[address] = size;
  bytes_ += room_for(size);
  return allocated_.emplace_back(address);
}

bool Heap::release(Address address) {
  const auto piece = sizes_.extract(address);
  if (!piece) return false;
  bytes_ -= room_for(piece.mapped());
  released_.emplace_back(address, piece.mapped());
  memory_.set_withheld(address, true);
  return true;
}

void Heap::settle() {
  allocated_.clear();
  for (const auto& [address, size] : std::exchange(released_, {})) {
    memory_.set_withheld(address, false);
    memory_.free(address);
  }
}

void Heap::undo() {
  for (const auto& [address, size] : std::exchange(released_, {})) {
    memory_.set_withheld(address, false);
    sizes_[address] = size;
    bytes_ += room_for(size);
  }
  made_ -= allocated_.size();
  for (const Address address : allocated_) release(address);
  settle();
}

void Heap::clear() {
  while (!sizes_.empty()) release(sizes_.begin()->first);
  settle();
  limit = kDefaultBytes;
}

}  // namespace lanewise::sim
