#include "runtime/cuda/allocations.hpp"

#include "runtime/cuda/card.hpp"
#include "runtime/cuda/this_call.hpp"

namespace lanewise::cudart {
namespace {

// The host's stores are not seen, so its memory is unset only by whole pages that nothing has
// touched. Following that has a cost, and past these limits an allocation starts as set.
constexpr u64 kLargestFollowed = 64 << 20;
constexpr std::size_t kMostFollowed = 64;

const char* freed_by(MemoryKind kind) {
  switch (kind) {
    case MemoryKind::pinned: return "cudaFreeHost";
    case MemoryKind::registered: return "cudaHostUnregister";
    default: return "cudaFree";
  }
}

}  // namespace

std::string Allocations::next_name() { return fmt::format("{} #{}", this_call().name, ++made_); }

Block& Allocations::share(MemoryKind kind, u64 size, bool starts_unset) {
  auto pages = std::make_unique<runtime::SharedPages>(size, starts_unset);
  const auto address = std::bit_cast<Address>(pages->for_program());
  order_.watch({address, pages->size()}, pages->for_program());
  on_host_.insert(address);
  return blocks_[address] = {.kind = kind, .range = {address, size}, .pages = std::move(pages)};
}

Address Allocations::allocate(MemoryKind kind, u64 size, u32 flags) {
  require(size <= kCardMemoryBytes - bytes_in_use_ || kind != MemoryKind::device,
          Status::out_of_memory);
  require(size < u64{1} << 38, Status::out_of_memory);
  if (kind == MemoryKind::device) {
    const Address address = memory_.allocate({.name = next_name(), .size = size});
    blocks_[address] = {.range = {address, size}};
    bytes_in_use_ += size;
    return address;
  }
  const bool starts_unset = size <= kLargestFollowed && partly_unset_.size() < kMostFollowed;
  Block& block = share(kind, size, starts_unset);
  block.flags = flags;
  memory_.allocate({.name = next_name(),
                    .size = size,
                    .bytes = block.pages->for_simulator(),
                    .address = block.range.address});
  if (starts_unset) {
    memory_.unset(block.range, std::byte{0});
    block.pages->follow_touches();
    partly_unset_.insert(block.range.address);
  }
  return block.range.address;
}

sim::AllocationRequest Allocations::place_variable(u64 size) {
  const Block& block = share(MemoryKind::variable, size, false);
  return {.size = size, .bytes = block.pages->for_simulator(), .address = block.range.address};
}

void Allocations::register_host(sim::Range range, u32 flags) {
  require(range.address != 0 && range.size != 0 && kind_at(range.address) != MemoryKind::device);
  const auto next = blocks_.lower_bound(range.address);
  const bool overlaps = next != blocks_.end() && next->first - range.address < range.size;
  require(!overlaps && block_at(range.address) == nullptr, Status::already_registered);
  memory_.allocate({.name = next_name(),
                    .size = range.size,
                    .bytes = on_host(range.address),
                    .address = range.address});
  blocks_[range.address] = {.kind = MemoryKind::registered, .range = range, .flags = flags};
  order_.watch(range, on_host(range.address));
  on_host_.insert(range.address);
  registered_.insert(range.address);
}

std::string Allocations::whereabouts(Address address) const {
  if (kind_at(address) == MemoryKind::pageable) return "is in no allocation of CUDA's";
  const sim::Allocation* near = memory_.near(address);
  if (near == nullptr) return "is in no allocation of CUDA's";
  const Block* block = block_at(near->address);
  if (near->is_freed || (block != nullptr && block->is_freed))
    return fmt::format("is in {}, which was freed", near->name);
  return fmt::format("is at byte {} of {} ({} bytes)", static_cast<i64>(address - near->address),
                     near->name, near->size);
}

Block& Allocations::to_free(Address address, std::initializer_list<MemoryKind> kinds) {
  const auto found = blocks_.find(address);
  if (found == blocks_.end() || found->second.is_freed ||
      found->second.kind == MemoryKind::variable)
    throw Refused(Status::invalid_value, "the pointer {}", whereabouts(address));
  if (std::ranges::find(kinds, found->second.kind) == kinds.end())
    throw Refused(Status::invalid_value, "{} needs {}", memory_.near(address)->name,
                  freed_by(found->second.kind));
  return found->second;
}

void Allocations::free(Address address) {
  const auto block = blocks_.extract(address);
  if (!block) return;  // Another thread has reset the device.
  if (block.mapped().kind == MemoryKind::device) bytes_in_use_ -= block.mapped().range.size;
  if (on_host_.erase(address) != 0) {
    order_.forget(block.mapped().range);  // The system may give the same addresses again.
    order_.unwatch(on_host(address));
  }
  registered_.erase(address);
  partly_unset_.erase(address);
  memory_.free(address);
}

void Allocations::free_all() {
  for (auto next = blocks_.begin(); next != blocks_.end();) {
    const auto& [address, block] = *next++;
    if (block.kind != MemoryKind::variable) free(address);
  }
}

const Block* Allocations::block_at(Address address) const {
  auto after = blocks_.upper_bound(address);
  if (after == blocks_.begin()) return nullptr;
  const Block& block = (--after)->second;
  return address - block.range.address < block.range.size ? &block : nullptr;
}

MemoryKind Allocations::kind_at(Address address) const {
  if (const Block* block = block_at(address))
    return block->kind == MemoryKind::variable ? MemoryKind::managed : block->kind;
  return address >= sim::kSharedWindow ? MemoryKind::device : MemoryKind::pageable;
}

void Allocations::require_held(sim::Range range, std::string_view what) const {
  if (memory_.holding(range) == nullptr)
    throw Refused(Status::invalid_value, "{} of {} bytes {}", what, range.size,
                  whereabouts(range.address));
}

Allocations::Access::Access(Allocations& allocations) : allocations_(allocations) {
  for (const Address address : allocations.registered_)
    allocations.order_.suspend_watch(on_host(address));
  std::erase_if(allocations.partly_unset_, [&](Address address) {
    const Block& block = allocations.blocks_.at(address);
    for (const auto& [begin, end] : block.pages->newly_touched())
      allocations.memory_.define({address + begin, std::min(end, block.range.size) - begin});
    return !block.pages->has_untouched();
  });
}

Allocations::Access::~Access() {
  for (const Address address : allocations_.registered_)
    allocations_.order_.resume_watch(on_host(address));
}

void Allocations::check_leaving(sim::Range range, std::string_view by) {
  const sim::Allocation& allocation = *memory_.near(range.address);
  simulation_.report(simulation_.session().check_defined(range, [&](u64 offset, Finding& finding) {
    finding.buffer = allocation.name;
    return fmt::format("reaches the host {}, at byte {} of {} ({} bytes)", by,
                       range.address + offset - allocation.address, allocation.name,
                       allocation.size);
  }));
}

void Allocations::check_written(std::span<const sim::Range> written) {
  for (const sim::Range& range : written) {
    const Block* block = block_at(range.address);
    if (block == nullptr || block->kind == MemoryKind::device) continue;
    const u64 rest = block->range.address + block->range.size - range.address;
    const sim::Range within{range.address, std::min(range.size, rest)};
    check_leaving(within, "in memory that it shares");
    memory_.define(within);
  }
}

}  // namespace lanewise::cudart
