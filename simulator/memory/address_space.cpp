#include "simulator/memory/address_space.hpp"

#include <stdexcept>

#include "common/error.hpp"

namespace lanewise::sim {
namespace {

constexpr u64 kLargestAllocation = u64{1} << (kRangeBits - 2);
constexpr std::size_t kFreedRemembered = 4096;
// The host's allocations have neighbours, so only so much lies near one.
constexpr u64 kNearOnTheHost = 4096;

}  // namespace

u32 AddressSpace::take_number() {
  const bool is_full = allocations_.size() == kMostAllocations;
  if (freed_.size() > (is_full ? 0 : kFreedRemembered)) {
    const u32 number = freed_.front();
    freed_.pop_front();
    return number;
  }
  if (is_full) throw OutOfMemory("the simulator holds at most {} allocations", kMostAllocations);
  allocations_.emplace_back();
  return static_cast<u32>(allocations_.size() - 1);
}

Address AddressSpace::allocate(AllocationRequest request) {
  if (request.size > kLargestAllocation)
    throw OutOfMemory("the simulator allocates at most {} bytes at once", kLargestAllocation);
  const bool is_lazy = request.bytes == nullptr && request.size > Storage::kPageBytes;
  auto storage = std::make_unique<Storage>(
      request.size, is_lazy ? Storage::Filling::lazy : Storage::Filling::eager, request.bytes);
  if (request.bytes == nullptr) storage->unset(0, request.size, kUnsetPattern);

  const u32 number = take_number();
  const Window whole{storage.get(), 0, request.size, request.space, number};
  if (request.address != 0) at_host_address_[request.address] = number;
  allocations_[number] = std::make_unique<Allocation>(
      Allocation{.name = std::move(request.name),
                 .type = request.type,
                 .address = request.address != 0 ? request.address
                                                 : address_of_allocation(request.space, number),
                 .size = request.size,
                 .storage = std::move(storage),
                 .window = whole});
  return allocations_[number]->address;
}

void AddressSpace::free(Address address) {
  const u32 number = window_on({address, 0}).number;
  Allocation& allocation = *allocations_[number];
  at_host_address_.erase(allocation.address);
  allocation.is_freed = true;
  empty_views_of(number);
  allocation.storage.reset();
  allocation.window = {.space = allocation.window.space, .number = number};
  freed_.push_back(number);
}

u32 AddressSpace::number_near(Address address) const {
  const u64 range = (address + (u64{1} << (kRangeBits - 1))) >> kRangeBits;
  for (const Space space : {Space::buffer, Space::constant}) {
    const u64 number = range - first_range_of(space) - kMostRanges;
    if (number < allocations_.size() && allocations_[number]->address == range << kRangeBits)
      return static_cast<u32>(number);
  }
  auto next = at_host_address_.upper_bound(address);
  if (next != at_host_address_.begin()) {
    const auto& [start, number] = *std::prev(next);
    if (address - start < allocations_[number]->size + kNearOnTheHost) return number;
  }
  return next != at_host_address_.end() && next->first - address <= kNearOnTheHost ? next->second
                                                                                   : kNone;
}

const Allocation* AddressSpace::near(Address address) const {
  const u32 number = number_near(address);
  return number == kNone ? nullptr : allocations_[number].get();
}

const Allocation* AddressSpace::holding(Range range) const {
  const Allocation* const found = near(range.address);
  if (found == nullptr || found->is_freed || found->is_view) return nullptr;
  const u64 offset = range.address - found->address;
  return offset <= found->size && range.size <= found->size - offset ? found : nullptr;
}

Window AddressSpace::window_on(Range range) const {
  const Allocation* const found = holding(range);
  if (found == nullptr) throw std::out_of_range("no allocation of the simulator holds those bytes");
  Window window = found->window;
  window.begin = range.address - found->address;
  window.size = range.size;
  return window;
}

void AddressSpace::write(Address to, std::span<const std::byte> bytes) {
  const Window window = window_on({to, bytes.size()});
  window.storage->write(window.begin, bytes);
}

void AddressSpace::read(Address from, std::span<std::byte> bytes) {
  const Window window = window_on({from, bytes.size()});
  std::ranges::copy(window.storage->bytes(window.begin, window.size), bytes.begin());
}

void AddressSpace::fill(Range range, std::byte value) {
  const Window window = window_on(range);
  window.storage->fill(window.begin, window.size, value);
}

void AddressSpace::copy(Address to, Range from) {
  const Window source = window_on(from);
  const Window target = window_on({to, from.size});
  target.storage->copy(target.begin, *source.storage, source.begin, from.size);
}

void AddressSpace::unset(Range range, std::byte pattern) {
  const Window window = window_on(range);
  window.storage->unset(window.begin, window.size, pattern);
}

void AddressSpace::define(Range range) {
  const Window window = window_on(range);
  window.storage->define(window.begin, window.size);
}

void AddressSpace::generate(Address allocation, Contents contents) {
  window_on({allocation, 0}).storage->generate(std::move(contents));
}

}  // namespace lanewise::sim
