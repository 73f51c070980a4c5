// Allocating and freeing.

#include <cstring>

#include "runtime/cuda/calls.hpp"
#include "runtime/cuda/card.hpp"

namespace lanewise::cudart {
namespace {

void allocate(Device& device, Address* address, u64 size, MemoryKind kind, u32 flags = 0) {
  require(address != nullptr);
  device.streams.require_no_capture();
  *address = size == 0 ? 0 : device.allocations.allocate(kind, size, flags);
}

void allocate_device(Device& device, Address* address, u64 size) {
  allocate(device, address, size, MemoryKind::device);
}

void allocate_managed(Device& device, Address* address, u64 size, u32 flags) {
  require(flags == 1 || flags == 2);
  allocate(device, address, size, MemoryKind::managed);
}

void allocate_pinned(Device& device, Address* address, u64 size, u32 flags) {
  require(flags <= 7);
  allocate(device, address, size, MemoryKind::pinned, flags);
}

void allocate_host(Device& device, Address* address, u64 size) {
  allocate_pinned(device, address, size, 0);
}

void allocate_rows(Device& device, Address* address, u64* pitch, u64 width, u64 height) {
  require(width <= kCardMemoryBytes && (width == 0 || height <= kCardMemoryBytes / width),
          Status::out_of_memory);
  at(pitch) = (width + kPitchAlignment - 1) / kPitchAlignment * kPitchAlignment;
  allocate_device(device, address, *pitch * height);
}

void allocate_box(Device& device, PitchedPointer* box, Extent extent) {
  require(extent.height >> 32 == 0 && extent.depth >> 32 == 0, Status::out_of_memory);
  at(box) = {.width = extent.width, .height = extent.height};
  allocate_rows(device, &box->address, &box->pitch, extent.width, extent.height * extent.depth);
}

// Each free waits for the whole device first, as the real ones do.
void release(Device& device, Address address, std::initializer_list<MemoryKind> kinds) {
  if (address == 0) return;
  device.streams.require_no_capture();
  device.allocations.to_free(address, kinds).is_freed = true;
  device.synchronize();
  device.allocations.free(address);
}

void free_device(Device& device, Address address) {
  release(device, address, {MemoryKind::device, MemoryKind::managed});
}

void free_host(Device& device, Address address) { release(device, address, {MemoryKind::pinned}); }

void register_host(Device& device, Address address, u64 size, u32 flags) {
  device.allocations.register_host({address, size}, flags);
}

void unregister_host(Device& device, Address address) {
  require(device.allocations.block_at(address) != nullptr, Status::not_registered);
  release(device, address, {MemoryKind::registered});
}

const Block& host_block_at(Device& device, Address address) {
  const Block* block = device.allocations.block_at(address);
  if (block == nullptr || block->kind == MemoryKind::device) throw Refused(Status::invalid_value);
  return *block;
}

void get_device_pointer(Device& device, Address* on_device, Address address) {
  host_block_at(device, address);
  at(on_device) = address;
}

void get_host_flags(Device& device, u32* flags, Address address) {
  constexpr u32 kMapped = 2;
  at(flags) = host_block_at(device, address).flags | kMapped;
}

void get_pointer_attributes(Device& device, PointerAttributes* is, Address address) {
  using Type = PointerAttributes::Type;
  const MemoryKind kind = device.allocations.kind_at(address);
  if (kind == MemoryKind::pageable || device.memory().holding({address, 1}) == nullptr)
    at(is) = {Type::unregistered, -2, 0, address};
  else if (kind == MemoryKind::device)
    at(is) = {Type::device, 0, address, 0};
  else
    at(is) = {kind == MemoryKind::managed ? Type::managed : Type::host, 0, address, address};
}

void get_room(Device& device, u64* free, u64* total) {
  if (free != nullptr) *free = kCardMemoryBytes - device.allocations.bytes_in_use();
  if (total != nullptr) *total = kCardMemoryBytes;
}

// Managed memory never moves here, so advice is only checked.
void advise(Device& device, Address address, u64 size) {
  require(device.allocations.kind_at(address) == MemoryKind::managed);
  device.allocations.require_held({address, size}, "the range");
}

void require_uncaptured(Device& device, Handle stream) {
  if (device.streams.capture_of(stream))
    throw Unsupported("{} is not simulated while a graph is captured", this_call().name);
}

// It counts as a write, so that another stream's use of the memory must be ordered with it.
Operation claiming(Device& device, sim::Range range, bool frees) {
  static constexpr u64 kMostClaimed = 16 << 20;
  return device.operation([&device, range, frees, call = this_call().name](const Slot& slot) {
    const runtime::Work work{std::string(call)};
    if (!frees) {
      const sim::Range first{range.address, std::min(range.size, kMostClaimed)};
      return device.order.record(slot.at, work, {runtime::touching(first, true)});
    }
    if (device.order.has_work_outside(slot.after))
      device.order.check(work, {runtime::touching(range, true)}, slot.after, slot.after);
    device.order.forget(range);
    device.allocations.free(range.address);
  });
}

void allocate_in_order(Device& device, Address* address, u64 size, Handle stream) {
  require_uncaptured(device, stream);
  at(address) = size == 0 ? 0 : device.allocations.allocate(MemoryKind::device, size);
  device.streams.submit(stream, {.operation = claiming(device, {*address, size}, false)});
}

void free_in_order(Device& device, Address address, Handle stream) {
  if (address == 0) return;
  require_uncaptured(device, stream);
  Block& block = device.allocations.to_free(address, {MemoryKind::device});
  block.is_freed = true;
  device.streams.submit(stream, {.operation = claiming(device, block.range, true)});
}

std::map<int, u64>& pool_of(Device& device, Handle pool) {
  Device::Preferences& set = device.preferences;
  require(pool == set.default_pool || set.pools.contains(pool));
  return set.pools[pool];
}

void allocate_from_pool(Device& device, Address* address, u64 size, Handle pool, Handle stream) {
  pool_of(device, pool);
  allocate_in_order(device, address, size, stream);
}

void get_default_pool(Device& device, Handle* pool, int ordinal) {
  require_device(ordinal);
  at(pool) = device.preferences.default_pool;
}

void get_pool(Device& device, Handle* pool, int ordinal) {
  require_device(ordinal);
  at(pool) = device.preferences.current_pool;
}

void set_pool(Device& device, int ordinal, Handle pool) {
  require_device(ordinal);
  pool_of(device, pool);
  device.preferences.current_pool = pool;
}

// A cudaMemPoolProps starts with its kind, its handle types, and the kind of its location.
void create_pool(Device& device, Handle* pool, const std::array<int, 3>* properties) {
  if (at(properties)[2] != 1) throw Unsupported("a pool of the host's memory is not simulated");
  device.preferences.pools[at(pool) = new_handle()];
}

void destroy_pool(Device& device, Handle pool) {
  require(pool != device.preferences.default_pool && device.preferences.pools.erase(pool) != 0);
}

// The first three are switches, which start on, and the fourth is a size.
std::span<std::byte> pool_attribute(Device& device, Handle pool, int attribute) {
  constexpr int kReleaseThreshold = 4;
  require(attribute > 0);
  if (attribute > kReleaseThreshold) throw Unsupported("a pool's statistics are not simulated");
  const bool is_switch = attribute < kReleaseThreshold;
  u64& value = pool_of(device, pool).try_emplace(attribute, is_switch).first->second;
  return {reinterpret_cast<std::byte*>(&value), is_switch ? sizeof(int) : sizeof value};
}

void set_pool_attribute(Device& device, Handle pool, int attribute, const std::byte* value) {
  const std::span kept = pool_attribute(device, pool, attribute);
  std::memcpy(kept.data(), &at(value), kept.size());
}

void get_pool_attribute(Device& device, Handle pool, int attribute, std::byte* value) {
  std::ranges::copy(pool_attribute(device, pool, attribute), &at(value));
}

}  // namespace

Entries memory_calls() {
  using enum Role;
  return {
      entry<allocate_device>("cudaMalloc"),
      entry<allocate_managed>("cudaMallocManaged"),
      entry<allocate_pinned>("cudaHostAlloc"),
      entry<allocate_host>("cudaMallocHost"),
      entry<allocate_rows>("cudaMallocPitch"),
      entry<allocate_box>("cudaMalloc3D"),
      entry<free_device, work>("cudaFree"),
      entry<free_host, work>("cudaFreeHost"),
      entry<register_host>("cudaHostRegister"),
      entry<unregister_host, work>("cudaHostUnregister"),
      entry<get_device_pointer>("cudaHostGetDevicePointer"),
      entry<get_host_flags>("cudaHostGetFlags"),
      entry<get_pointer_attributes>("cudaPointerGetAttributes"),
      entry<get_room>("cudaMemGetInfo"),
      entry<advise>("cudaMemAdvise"),
      entry<advise>("cudaMemPrefetchAsync"),
      entry<take_hint>("cudaStreamAttachMemAsync"),
      entry<allocate_in_order>("cudaMallocAsync"),
      entry<allocate_from_pool>("cudaMallocFromPoolAsync"),
      entry<free_in_order, work>("cudaFreeAsync"),
      entry<get_default_pool>("cudaDeviceGetDefaultMemPool"),
      entry<get_pool>("cudaDeviceGetMemPool"),
      entry<set_pool>("cudaDeviceSetMemPool"),
      entry<create_pool>("cudaMemPoolCreate"),
      entry<destroy_pool>("cudaMemPoolDestroy"),
      entry<set_pool_attribute>("cudaMemPoolSetAttribute"),
      entry<get_pool_attribute>("cudaMemPoolGetAttribute"),
      entry<take_hint>("cudaMemPoolTrimTo"),
  };
}

}  // namespace lanewise::cudart
