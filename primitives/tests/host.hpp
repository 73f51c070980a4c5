#pragma once

// A Vulkan 1.2 program's side of the library, on volk, for its tests and its benchmark.

#include <volk.h>
// volk comes first.
#include <lanewise/primitives.h>

#include <functional>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "primitives/device/pipelines.hpp"

namespace lanewise::primitives::test {

using Words = std::vector<u32>;
using Recorder = std::function<void(VkCommandBuffer)>;

struct Buffer {
  Owned<VkDeviceMemory> memory;
  Owned<VkBuffer> handle;
  u64 bytes = 0;
  std::span<u32> mapped;  // if the host can see it

  [[nodiscard]] VkDescriptorBufferInfo from(u64 offset = 0) const {
    return {handle.get(), offset, bytes - offset};
  }
};

// Opens the first GPU, or else a CPU driver, with what the library asks for and nothing more.
class Host {
 public:
  // The library sees the driver through `loader`, if there is one.
  explicit Host(bool validates, PFN_vkGetInstanceProcAddr loader = nullptr);
  Host(const Host&) = delete;

  [[nodiscard]] Buffer buffer(u64 bytes, bool host_visible) const;

  // Records on the calling thread, with a barrier on either side, and runs it to its end.
  void run(const Recorder& record);

  // What the validation layer has said since the last call.
  std::vector<std::string> take_messages();

  [[nodiscard]] LwLibrary library() const { return library_.get(); }
  [[nodiscard]] const LwLibraryCreateInfo& create_info() const { return create_info_; }
  [[nodiscard]] VkDevice device() const { return device_.get(); }
  [[nodiscard]] const VkPhysicalDeviceProperties& properties() const { return properties_; }

 private:
  Owned<VkInstance> open_instance(bool validates, PFN_vkGetInstanceProcAddr loader);
  Owned<VkDebugUtilsMessengerEXT> listen(bool validates);
  Owned<VkDevice> open_device();
  Owned<LwLibrary> open_library();

  std::mutex queue_mutex_;
  std::mutex messages_mutex_;
  std::vector<std::string> messages_;
  VkPhysicalDeviceProperties properties_{};
  LwRequirements needs_{};
  VkDeviceCreateInfo device_info_{};
  LwLibraryCreateInfo create_info_{};
  Owned<VkInstance> instance_;
  Owned<VkDebugUtilsMessengerEXT> messenger_;
  Owned<VkDevice> device_;
  Owned<LwLibrary> library_;
};

// These throw unless the call succeeded.
void check(VkResult result);
void check(LwResult result);

// Orders all that came before, for the device and the host.
void barrier(VkCommandBuffer commands);

}  // namespace lanewise::primitives::test
