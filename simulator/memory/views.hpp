#pragma once

// What descriptors, and CUDA's texture and surface objects, lead to. A view is an allocation with a
// name and addresses of its own, and with the bytes of another.

#include <set>

#include "common/data/filtering.hpp"
#include "simulator/memory/address_space.hpp"

namespace lanewise::sim {

struct Resource {
  std::optional<ImageView> image;
  std::optional<SamplerState> sampler;
  bool is_robust = false;      // An access outside the image reads zeros.
  bool was_discarded = false;  // by a transition, so that even a copy of its texels is a fault
  std::string lack;            // If set, using it is a finding: "its descriptor was never written".
};

// The low half leads to an image's view, and the high half to a sampler's.
using ResourceHandle = u64;

// For each element of an array of buffers, what a shader is given.
struct BufferHandle {
  Address address = 0;
  u64 size = 0;
};

// Null unless one half of a handle leads to a live view that has a resource.
const Allocation* view_at(const AddressSpace& memory, u32 half);

// The bytes that a view shows, at their own address.
Range range_under(const AddressSpace& memory, const Allocation& view);

// It closes those that are left.
class Views {
 public:
  explicit Views(AddressSpace& memory) : memory_(memory) {}
  Views(const Views&) = delete;
  Views& operator=(const Views&) = delete;
  ~Views() { clear(); }

  // A sampler needs no bytes.
  ResourceHandle add(std::string name, Range range, Resource resource);
  BufferHandle add_buffer(std::string name, Range range);
  // Returns whether it was one of them.
  bool remove(ResourceHandle handle);
  void clear();

 private:
  AddressSpace& memory_;
  std::set<u32> numbers_;
};

// Adds a handle to the bytes of a binding's argument.
template <class Handle>
void append_handle(Bytes& table, const Handle& handle) {
  const auto bytes = std::as_bytes(std::span(&handle, 1));
  table.insert(table.end(), bytes.begin(), bytes.end());
}

}  // namespace lanewise::sim
