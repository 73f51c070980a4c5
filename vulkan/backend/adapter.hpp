#pragma once

#include "common/device.hpp"
#include "vulkan/backend/api.hpp"

namespace lanewise::vulkan {

// A physical device, and what it says of itself.
struct Adapter {
  Adapter() = default;
  explicit Adapter(VkPhysicalDevice physical);

  VkPhysicalDevice handle = VK_NULL_HANDLE;
  Device device;
  VkPhysicalDeviceLimits limits{};
  VkPhysicalDeviceMemoryProperties memory{};
  std::uint32_t queue_family = 0;
  std::uint32_t timestamp_bits = 0;
  std::uint32_t max_required_subgroups = 0;  // in a workgroup whose subgroup size is required
  bool has_one_width = false;                // as far as it says
  bool is_lavapipe = false;
  bool pins_subgroup_size = false;  // every pipeline requires `device.subgroup_size`
};

}  // namespace lanewise::vulkan
