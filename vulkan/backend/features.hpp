#pragma once

#include <set>
#include <span>
#include <string>

#include "vulkan/backend/api.hpp"

namespace lanewise::vulkan {

// The optional features that compute shaders can use, as far as one device has them. They are
// enabled by name and not wholesale, because others, such as robust buffer access, cost time.
class Features {
 public:
  explicit Features(VkPhysicalDevice device, bool robust_buffers = false);
  Features(const Features&) = delete;
  Features& operator=(const Features&) = delete;

  // By the names that the Vulkan specification gives features, properties and extensions.
  [[nodiscard]] const std::set<std::string>& names() const { return names_; }

  // For VkDeviceCreateInfo.
  [[nodiscard]] const void* enabled_chain() const { return &enabled_.head; }
  [[nodiscard]] const std::vector<const char*>& extensions() const { return extensions_; }

 private:
  // The table's structures, all switches off. Those that a device lacks may not be chained.
  struct Chain {
    void link(const std::set<std::string>& names);
    VkBool32& at(std::size_t structure, std::size_t offset);

    VkPhysicalDeviceFeatures2 head{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    std::vector<std::vector<std::byte>> structures;
  };

  std::vector<const char*> extensions_;
  Chain enabled_;
  std::set<std::string> names_;
};

// What scripts/registry.py writes from vk.xml.
struct FeatureTable {
  struct Structure {
    VkStructureType type;
    std::size_t size;
    std::string_view source;  // the version or extension that brings it; empty for Vulkan 1.2
  };
  struct Switch {
    const char* name;
    std::size_t structure;  // 0 is VkPhysicalDeviceFeatures
    std::size_t offset;
  };
  std::span<const char* const> extensions;
  std::span<const Structure> structures;
  std::span<const Switch> switches;
};

FeatureTable feature_table();
void add_property_names(const VkPhysicalDeviceVulkan11Properties& v11,
                        const VkPhysicalDeviceVulkan12Properties& v12,
                        std::set<std::string>& names);

}  // namespace lanewise::vulkan
