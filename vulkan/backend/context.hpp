#pragma once

#include <functional>
#include <span>

#include "vulkan/backend/adapter.hpp"
#include "vulkan/backend/api.hpp"

namespace lanewise::vulkan {

// A buffer with memory of its own.
struct Allocation {
  Owned<VkDeviceMemory> memory;
  Owned<VkBuffer> buffer;
};

// A logical device with one queue: what every workload on it shares.
class Context {
 public:
  static constexpr std::size_t kStagingBytes = std::size_t{32} << 20;

  Context(Adapter adapter, bool robust_buffers);

  [[nodiscard]] const Adapter& adapter() const { return adapter_; }
  [[nodiscard]] VkDevice device() const { return device_.get(); }
  [[nodiscard]] bool has(const char* feature) const {
    return adapter_.device.features.contains(feature);
  }

  // Comes before any of the calls below. A device that can only compile has no fences or memory.
  void prepare_to_run();

  [[nodiscard]] Allocation allocate_storage(std::size_t bytes, bool host_visible = false) const;
  // And binds it.
  [[nodiscard]] Owned<VkDeviceMemory> allocate_for(VkImage image) const;
  [[nodiscard]] VkBuffer staging_buffer() const { return staging_.buffer.get(); }
  [[nodiscard]] std::byte* staging() const { return staging_data_; }

  // Records, submits and waits. The commands see all earlier writes, and the host sees theirs.
  void execute(const std::function<void(VkCommandBuffer)>& record);

 private:
  [[nodiscard]] Allocation allocate(std::size_t bytes, VkMemoryPropertyFlags required,
                                    VkMemoryPropertyFlags preferred) const;

  Adapter adapter_;
  Owned<VkDevice> device_;
  VkQueue queue_ = VK_NULL_HANDLE;
  Owned<VkCommandPool> pool_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;  // freed with the pool
  Owned<VkFence> done_;
  Allocation staging_;
  std::byte* staging_data_ = nullptr;
};

// Makes every earlier command finish, and its writes visible, before any later one starts.
void full_barrier(VkCommandBuffer commands);

// The same, between dispatches only.
void dispatch_barrier(VkCommandBuffer commands);

}  // namespace lanewise::vulkan
