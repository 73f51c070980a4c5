#pragma once

#include "runtime/vulkan/object.hpp"
#include "simulator/memory/address_space.hpp"

namespace lanewise::runtime::icd {

struct DeviceMemory : ObjectOf<VkDeviceMemory> {
  sim::Range range;
  std::byte* host = nullptr;  // if it can be mapped
};

// Of a buffer or an image with that many bytes.
VkMemoryRequirements memory_needs(u64 size);
void answer_needs(u64 size, VkMemoryRequirements2* needs);

struct BufferObject : ObjectOf<VkBuffer> {
  u64 size = 0;
  sim::Address address = 0;  // once it is bound

  // `bytes` may be VK_WHOLE_SIZE. A part that goes past the end is a finding, and is cut short.
  [[nodiscard]] sim::Range part(u64 offset, u64 bytes) const;
};

// Throws InvalidCall if the memory has been freed.
void require_live(sim::Range range);

}  // namespace lanewise::runtime::icd
