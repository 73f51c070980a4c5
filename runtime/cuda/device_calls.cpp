// The card, errors and versions.

#include "runtime/cuda/calls.hpp"
#include "runtime/cuda/card.hpp"

namespace lanewise::cudart {
namespace {

Status peek_at_last_error() {
  if (this_call().last_error != Status::success) withdraw_refusals();
  return this_call().last_error;
}

Status get_last_error() {
  const Status status = peek_at_last_error();
  this_call().last_error = Status::success;
  return status;
}

void get_version(Device& /*device*/, int* version) {
  at(version) = this_call().major == 12 ? 12090 : 13000;
}

void get_count(Device& /*device*/, int* count) { at(count) = 1; }
void get_device(Device& /*device*/, int* ordinal) { at(ordinal) = 0; }
void set_device(Device& /*device*/, int ordinal) { require_device(ordinal); }

void get_properties(Device& /*device*/, std::byte* properties, int ordinal) {
  require_device(ordinal);
  write_properties(&at(properties), this_call().major);
}

void get_attribute(Device& /*device*/, int* value, int attribute, int ordinal) {
  require_device(ordinal);
  const std::optional<int> known = card_attribute(attribute);
  if (!known) throw Refused(Status::invalid_value);
  at(value) = *known;
}

void get_bus_id(Device& /*device*/, char* text, int room, int ordinal) {
  require_device(ordinal);
  require(room > 0);
  std::snprintf(&at(text), room, "0000:00:00.0");
}

void can_access_peer(Device& /*device*/, int* can, int ordinal, int peer) {
  require_device(ordinal | peer);
  at(can) = 0;
}

void refuse_peer(Device& /*device*/, int peer) {
  throw Refused(peer == 0 ? Status::no_peer_access : Status::invalid_device);
}

void set_flags(Device& device, u32 flags) {
  require(flags <= 0xff);
  device.preferences.flags = flags;
}

void get_flags(Device& device, u32* flags) {
  constexpr u32 kMapsHost = 8;
  at(flags) = device.preferences.flags | kMapsHost;
}

u64& limit_of(Device& device, int limit) {
  require(device.preferences.limits.contains(limit), Status::unsupported_limit);
  return device.preferences.limits[limit];
}

void set_limit(Device& device, int limit, u64 value) {
  constexpr int kHeapSize = 2;
  limit_of(device, limit) = value;
  if (limit == kHeapSize) device.simulation.session().heap().limit = value;
}
void get_limit(Device& device, u64* value, int limit) { at(value) = limit_of(device, limit); }
void set_cache(Device& device, int preference) { device.preferences.cache = preference; }
void get_cache(Device& device, int* preference) { at(preference) = device.preferences.cache; }
void get_bank_size(Device& /*device*/, int* four_bytes) { at(four_bytes) = 1; }

void get_priorities(Device& /*device*/, int* least, int* greatest) {
  if (least != nullptr) *least = 0;
  if (greatest != nullptr) *greatest = kGreatestPriority;
}

void synchronize_device(Device& device) { device.synchronize(); }

void reset_device(Device& device) {
  require(!Queue::is_in_callback(), Status::not_permitted);
  device.reset();
}

}  // namespace

Entries device_calls() {
  using enum Role;
  return {
      unguarded("cudaGetLastError", get_last_error),
      unguarded("cudaPeekAtLastError", peek_at_last_error),
      unguarded("cudaGetErrorName", name_of),
      unguarded("cudaGetErrorString", text_of),
      entry<get_version, query>("cudaDriverGetVersion"),
      entry<get_version, query>("cudaRuntimeGetVersion"),
      entry<get_count, query>("cudaGetDeviceCount"),
      entry<get_device, query>("cudaGetDevice"),
      entry<get_device, query>("cudaChooseDevice"),
      entry<set_device, query>("cudaSetDevice"),
      entry<set_device, query>("cudaInitDevice"),
      entry<get_properties, query>("cudaGetDeviceProperties"),
      entry<get_attribute, query>("cudaDeviceGetAttribute"),
      entry<get_bus_id, query>("cudaDeviceGetPCIBusId"),
      entry<can_access_peer>("cudaDeviceCanAccessPeer"),
      entry<refuse_peer>("cudaDeviceEnablePeerAccess"),
      entry<refuse_peer>("cudaDeviceDisablePeerAccess"),
      entry<set_flags>("cudaSetDeviceFlags"),
      entry<get_flags>("cudaGetDeviceFlags"),
      entry<set_limit>("cudaDeviceSetLimit"),
      entry<set_limit>("cudaThreadSetLimit"),
      entry<get_limit>("cudaDeviceGetLimit"),
      entry<get_limit>("cudaThreadGetLimit"),
      entry<set_cache>("cudaDeviceSetCacheConfig"),
      entry<get_cache>("cudaDeviceGetCacheConfig"),
      entry<get_bank_size>("cudaDeviceGetSharedMemConfig"),
      entry<take_hint>("cudaDeviceSetSharedMemConfig"),
      entry<take_hint>("cudaCtxResetPersistingL2Cache"),
      entry<take_hint>("cudaProfilerStart"),
      entry<take_hint>("cudaProfilerStop"),
      entry<get_priorities>("cudaDeviceGetStreamPriorityRange"),
      entry<synchronize_device>("cudaDeviceSynchronize"),
      entry<synchronize_device>("cudaThreadSynchronize"),
      entry<reset_device, query>("cudaDeviceReset"),
      entry<reset_device, query>("cudaThreadExit"),
  };
}

}  // namespace lanewise::cudart
