#pragma once

#include "common/device.hpp"
#include "vulkan/api.hpp"

namespace lanewise::vulkan {

// A physical device, and what it says of itself.
struct Adapter {
  explicit Adapter(VkPhysicalDevice physical);

  VkPhysicalDevice handle;
  Device device;
  VkPhysicalDeviceLimits limits{};
  VkPhysicalDeviceMemoryProperties memory{};
  std::uint32_t queue_family = 0;
  std::uint32_t timestamp_bits = 0;
};

}  // namespace lanewise::vulkan
