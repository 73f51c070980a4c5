// The questions that a program may ask of the device.

#include <cstring>

#include "runtime/vulkan/device.hpp"
#include "runtime/vulkan/entry.hpp"

namespace lanewise::runtime::icd {
namespace {

void get_features2(VkPhysicalDeviceFeatures2* features) {
  for (auto* link = reinterpret_cast<VkBaseOutStructure*>(features); link != nullptr;
       link = link->pNext) {
    for (const FeatureRow& row : feature_rows()) {
      if (row.structure != link->sType) continue;
      const VkBool32 is_offered = offers_feature(row.name) ? VK_TRUE : VK_FALSE;
      std::memcpy(reinterpret_cast<std::byte*>(link) + row.offset, &is_offered, sizeof is_offered);
    }
  }
}

void get_features(VkPhysicalDeviceFeatures* features) {
  VkPhysicalDeviceFeatures2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  get_features2(&all);
  *features = all.features;
}

void get_properties(VkPhysicalDeviceProperties* properties) {
  *properties = device_properties().v10;
}

void get_properties2(VkPhysicalDeviceProperties2* properties) {
  const Properties& all = device_properties();
  properties->properties = all.v10;
  for (auto* link = static_cast<VkBaseOutStructure*>(properties->pNext); link != nullptr;
       link = link->pNext) {
    for (const PropertyRow& row : property_rows()) {
      if (row.structure != link->sType) continue;
      std::memcpy(reinterpret_cast<std::byte*>(link) + row.offset,
                  reinterpret_cast<const std::byte*>(&all) + row.source, row.size);
    }
  }
  if (auto* push = chained_output<VkPhysicalDevicePushDescriptorPropertiesKHR>(
          properties->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PUSH_DESCRIPTOR_PROPERTIES_KHR)) {
    push->maxPushDescriptors = kMostPushDescriptors;
  }
#ifdef VK_KHR_cooperative_matrix
  if (auto* matrices = chained_output<VkPhysicalDeviceCooperativeMatrixPropertiesKHR>(
          properties->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_PROPERTIES_KHR)) {
    matrices->cooperativeMatrixSupportedStages = VK_SHADER_STAGE_COMPUTE_BIT;
  }
#endif
}

#ifdef VK_KHR_cooperative_matrix
VkResult get_matrix_shapes(u32* count, VkCooperativeMatrixPropertiesKHR* shapes) {
  const std::map<std::string, VkComponentTypeKHR> types{
      {"f16", VK_COMPONENT_TYPE_FLOAT16_KHR}, {"f32", VK_COMPONENT_TYPE_FLOAT32_KHR},
      {"i8", VK_COMPONENT_TYPE_SINT8_KHR},    {"i32", VK_COMPONENT_TYPE_SINT32_KHR},
      {"u8", VK_COMPONENT_TYPE_UINT8_KHR},    {"u32", VK_COMPONENT_TYPE_UINT32_KHR}};
  std::vector<MatrixShape> offered = mma_sync_shapes();
  std::erase_if(offered, [&](const MatrixShape& shape) { return !types.contains(shape.a); });
  // Programs take the first that suits them, and expect the largest there.
  std::ranges::stable_sort(offered, std::greater(),
                           [](const MatrixShape& shape) { return shape.m * shape.n * shape.k; });
  return enumerate(offered, count, shapes, [&](auto& to, const MatrixShape& shape) {
    to = {to.sType,
          to.pNext,
          static_cast<u32>(shape.m),
          static_cast<u32>(shape.n),
          static_cast<u32>(shape.k),
          types.at(shape.a),
          types.at(shape.b),
          types.at(shape.sum),
          types.at(shape.sum),
          VK_FALSE,
          VK_SCOPE_SUBGROUP_KHR};
  });
}
#endif

void get_families(u32* count, VkQueueFamilyProperties* families) {
  enumerate(kQueueFamilies, count, families);
}

void get_families2(u32* count, VkQueueFamilyProperties2* families) {
  enumerate(kQueueFamilies, count, families,
            [](auto& to, const auto& family) { to.queueFamilyProperties = family; });
}

void get_memory_types(VkPhysicalDeviceMemoryProperties* memory) { *memory = kMemory; }
void get_memory_types2(VkPhysicalDeviceMemoryProperties2* memory) {
  memory->memoryProperties = kMemory;
}

void get_sparse_formats(VkFormat /*format*/, VkImageType /*type*/,
                        VkSampleCountFlagBits /*samples*/, VkImageUsageFlags /*usage*/,
                        VkImageTiling /*tiling*/, u32* count,
                        VkSparseImageFormatProperties* /*formats*/) {
  *count = 0;
}
void get_sparse_formats2(const VkPhysicalDeviceSparseImageFormatInfo2* /*info*/, u32* count,
                         VkSparseImageFormatProperties2* /*formats*/) {
  *count = 0;
}

// Nothing can be shared with another process.
template <class Info, class Answer>
void get_external(const Info* /*info*/, Answer* answer) {
  *answer = {answer->sType, answer->pNext};
}

void get_tools(u32* count, VkPhysicalDeviceToolProperties* /*tools*/) { *count = 0; }

}  // namespace

Entries physical_device_entries() {
  return {
      LANEWISE_ENTRY(vkGetPhysicalDeviceFeatures, get_features),
      LANEWISE_ENTRY(vkGetPhysicalDeviceFeatures2, get_features2),
      LANEWISE_ENTRY(vkGetPhysicalDeviceProperties, get_properties),
      LANEWISE_ENTRY(vkGetPhysicalDeviceProperties2, get_properties2),
#ifdef VK_KHR_cooperative_matrix
      LANEWISE_ENTRY(vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR, get_matrix_shapes),
#endif
      LANEWISE_ENTRY(vkGetPhysicalDeviceQueueFamilyProperties, get_families),
      LANEWISE_ENTRY(vkGetPhysicalDeviceQueueFamilyProperties2, get_families2),
      LANEWISE_ENTRY(vkGetPhysicalDeviceMemoryProperties, get_memory_types),
      LANEWISE_ENTRY(vkGetPhysicalDeviceMemoryProperties2, get_memory_types2),
      LANEWISE_ENTRY(vkGetPhysicalDeviceSparseImageFormatProperties, get_sparse_formats),
      LANEWISE_ENTRY(vkGetPhysicalDeviceSparseImageFormatProperties2, get_sparse_formats2),
      LANEWISE_ENTRY(vkGetPhysicalDeviceExternalBufferProperties,
                     get_external<VkPhysicalDeviceExternalBufferInfo, VkExternalBufferProperties>),
      LANEWISE_ENTRY(vkGetPhysicalDeviceExternalFenceProperties,
                     get_external<VkPhysicalDeviceExternalFenceInfo, VkExternalFenceProperties>),
      LANEWISE_ENTRY(
          vkGetPhysicalDeviceExternalSemaphoreProperties,
          get_external<VkPhysicalDeviceExternalSemaphoreInfo, VkExternalSemaphoreProperties>),
      LANEWISE_ENTRY(vkGetPhysicalDeviceToolProperties, get_tools)};
}

}  // namespace lanewise::runtime::icd
