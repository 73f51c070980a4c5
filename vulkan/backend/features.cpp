#include "vulkan/backend/features.hpp"

#include <algorithm>

namespace lanewise::vulkan {

void Features::Chain::link(const std::set<std::string>& names) {
  for (const FeatureTable::Structure& structure : feature_table().structures) {
    std::vector<std::byte>& bytes = structures.emplace_back(structure.size);
    const bool is_offered =
        structure.source.empty() || names.contains(std::string(structure.source));
    if (structures.size() == 1 || !is_offered) continue;
    auto& link = *reinterpret_cast<VkBaseOutStructure*>(bytes.data());
    link = {structure.type, static_cast<VkBaseOutStructure*>(head.pNext)};
    head.pNext = &link;
  }
}

VkBool32& Features::Chain::at(std::size_t structure, std::size_t offset) {
  auto* const start =
      structure == 0 ? reinterpret_cast<std::byte*>(&head.features) : structures[structure].data();
  return *reinterpret_cast<VkBool32*>(start + offset);
}

Features::Features(VkPhysicalDevice device, bool robust_buffers) {
  const auto offered = enumerate<VkExtensionProperties>([&](auto* count, auto* items) {
    LANEWISE_VK(vkEnumerateDeviceExtensionProperties(device, nullptr, count, items));
  });
  for (const char* wanted : feature_table().extensions) {
    const auto has_name = [&](const auto& extension) {
      return std::string_view(extension.extensionName) == wanted;
    };
    if (std::ranges::none_of(offered, has_name)) continue;
    extensions_.push_back(wanted);
    names_.insert(wanted);
  }

  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
  VkPhysicalDeviceVulkan11Properties v11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES};
  VkPhysicalDeviceVulkan12Properties v12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
  chain(properties, v11);
  chain(properties, v12);
  vkGetPhysicalDeviceProperties2(device, &properties);
  add_property_names(v11, v12, names_);
  if (properties.properties.apiVersion >= VK_API_VERSION_1_3) names_.insert("VK_VERSION_1_3");

  Chain supported;
  supported.link(names_);
  vkGetPhysicalDeviceFeatures2(device, &supported.head);
  enabled_.link(names_);
  enabled_.head.features.robustBufferAccess = robust_buffers ? VK_TRUE : VK_FALSE;
  for (const auto& [name, structure, offset] : feature_table().switches) {
    enabled_.at(structure, offset) = supported.at(structure, offset);
    if (supported.at(structure, offset) == VK_TRUE) names_.insert(name);
  }
}

}  // namespace lanewise::vulkan
