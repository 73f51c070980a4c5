#pragma once

// What a device has, and what the primitives need of it.

#include <lanewise/primitives.h>

#include <string_view>
#include <vector>

#include "primitives/schedule/tuning.hpp"

namespace lanewise::primitives {

// Those that the library cares about.
struct FeatureSet {
  bool memory_model = false;
  bool full_subgroups = false;
  bool int64 = false;
  bool int64_atomics = false;
  bool bytes = false;
  bool pipeline_robustness = false;

  // Those that are set anywhere in a pNext chain.
  static FeatureSet in_chain(const void* chain);
};

class PhysicalDevice {
 public:
  explicit PhysicalDevice(const LwTarget& target);

  // The name of something that the chosen primitives need and the device lacks, or null.
  [[nodiscard]] const char* missing() const;

  void fill(LwRequirements& requirements) const;

  // Refuses a device that was made without them. Returns what it was made with.
  [[nodiscard]] FeatureSet require_enabled(const VkDeviceCreateInfo& info) const;

  [[nodiscard]] Hardware hardware() const;
  [[nodiscard]] const VkPhysicalDeviceLimits& limits() const { return properties_.limits; }

 private:
  [[nodiscard]] bool has(std::string_view extension) const;
  [[nodiscard]] const char* missing_feature(const FeatureSet& features) const;

  LwPrimitiveFlags primitives_;
  VkPhysicalDeviceProperties properties_{};
  VkPhysicalDeviceSubgroupProperties subgroups_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
  std::vector<VkExtensionProperties> extensions_;
  FeatureSet features_;
  u32 sm_count_ = 0;
};

}  // namespace lanewise::primitives
