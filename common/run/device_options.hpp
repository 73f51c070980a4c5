#pragma once

#include <string>

#include "common/data/element.hpp"
#include "common/device.hpp"

namespace lanewise {

// Which device to open, and how.
struct DeviceOptions {
  PerApi<bool> wanted{true, true};
  std::string device;  // a number from `lanewise devices`, or a UUID; the best one if empty
  bool validate = false;
  bool warm = false;
  bool robust_buffers = false;  // Vulkan checks every buffer access
  bool host_visible = false;    // Vulkan's buffers lie in host memory
  bool explains_gaps = false;   // a result with a large ratio gets its `differences`
  u32 subgroup_size = 0;        // one of the device's `subgroup_sizes`; 0 for its usual width
};

}  // namespace lanewise
