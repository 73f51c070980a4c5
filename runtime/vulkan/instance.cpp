// Instances and devices, and what a program attaches to objects.

#include <dlfcn.h>

#include <bit>
#include <cstring>

#include "runtime/vulkan/device.hpp"
#include "runtime/vulkan/entry.hpp"
#include "runtime/vulkan/queue.hpp"

namespace lanewise::runtime::icd {
namespace {

struct PhysicalDevice : ObjectOf<VkPhysicalDevice> {};

struct Instance : ObjectOf<VkInstance> {
  VkPhysicalDevice physical = VK_NULL_HANDLE;
  Members members;
};

template <Level kLevel>
VkResult list_extensions(const char* layer, u32* count, VkExtensionProperties* extensions) {
  if (layer != nullptr) return VK_ERROR_LAYER_NOT_PRESENT;
  std::vector<VkExtensionProperties> offered;
  for (const ExtensionRow& row : extension_rows()) {
    if (row.level == kLevel) offered.push_back(row.properties);
  }
  return enumerate(offered, count, extensions);
}

void list_layers(u32* count, VkLayerProperties* /*layers*/) { *count = 0; }
void get_version(u32* version) { *version = VK_API_VERSION_1_3; }

// The loader only warns of a layer that the environment names and it cannot find.
void require_validation_layer() {
  if (void* layer = dlopen("libVkLayer_khronos_validation.so", RTLD_LAZY | RTLD_NOLOAD)) {
    dlclose(layer);
    return;
  }
  driver().simulation.not_covered(
      "--validate needs VK_LAYER_KHRONOS_validation; install vulkan-validationlayers");
}

void create_instance(const VkInstanceCreateInfo* /*info*/, VkInstance* handle) {
  auto& instance = create<Instance>(handle);
  instance.members.add(create<PhysicalDevice>(&instance.physical).handle());
  driver().simulation.journal().tally().has_opened_vulkan = true;
  if (driver().settings().validate) require_validation_layer();
}

VkResult list_devices(Instance& instance, u32* count, VkPhysicalDevice* devices) {
  return enumerate(std::array{instance.physical}, count, devices);
}

VkResult list_device_groups(Instance& instance, u32* count,
                            VkPhysicalDeviceGroupProperties* groups) {
  return enumerate(std::array{instance.physical}, count, groups, [](auto& to, auto* physical) {
    to = {to.sType, to.pNext, 1, {physical}};
  });
}

std::set<std::string_view> enabled_features(const VkDeviceCreateInfo& info) {
  VkPhysicalDeviceFeatures2 core{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                 const_cast<void*>(info.pNext)};
  if (info.pEnabledFeatures != nullptr) core.features = *info.pEnabledFeatures;
  std::set<std::string_view> enabled;
  for (auto* link = reinterpret_cast<VkBaseOutStructure*>(&core); link != nullptr;
       link = link->pNext) {
    for (const FeatureRow& row : feature_rows()) {
      if (row.structure != link->sType) continue;
      VkBool32 is_on = VK_FALSE;
      std::memcpy(&is_on, reinterpret_cast<std::byte*>(link) + row.offset, sizeof is_on);
      if (is_on != VK_FALSE) enabled.insert(row.name);
    }
  }
  return enabled;
}

VkResult create_device(const VkDeviceCreateInfo* info, VkDevice* handle) {
  const std::set<std::string_view> features = enabled_features(*info);
  for (const std::string_view feature : features) {
    if (!offers_feature(feature)) throw Unsupported("the feature {} is not simulated", feature);
  }
  auto& device = create<LogicalDevice>(handle);
  device.has_robust_buffers = features.contains("robustBufferAccess");
  device.has_robust_images = features.contains("robustImageAccess");
  for (const auto& family : std::span(info->pQueueCreateInfos, info->queueCreateInfoCount)) {
    for (u32 index = 0; index < family.queueCount; ++index)
      device.members.add(create<Queue>(&device.queues[{family.queueFamilyIndex, index}]).handle());
  }
  return VK_SUCCESS;
}

void get_queue(LogicalDevice& device, u32 family, u32 index, VkQueue* queue) {
  const auto found = device.queues.find({family, index});
  *queue = found == device.queues.end() ? VK_NULL_HANDLE : found->second;
  if (*queue == VK_NULL_HANDLE) throw InvalidCall("asks for a queue that was not created");
}

void get_queue2(LogicalDevice& device, const VkDeviceQueueInfo2* info, VkQueue* queue) {
  get_queue(device, info->queueFamilyIndex, info->queueIndex, queue);
}

// The loader sends the messages, so a messenger is only a handle, as a slot is.
template <class Info, class Handle>
void create_bare(const Info* /*info*/, Handle* handle) {
  create<ObjectOf<Handle>>(handle);
}

Object& object_at(u64 handle) { return enrolled(std::bit_cast<const void*>(handle)); }

void set_name(const VkDebugUtilsObjectNameInfoEXT* info) {
  const bool names_a_kernel = info->objectType == VK_OBJECT_TYPE_PIPELINE ||
                              info->objectType == VK_OBJECT_TYPE_SHADER_MODULE;
  if (names_a_kernel && info->pObjectName != nullptr)
    object_at(info->objectHandle).debug_name = info->pObjectName;
}

void set_private_data(VkObjectType /*type*/, u64 object, VkPrivateDataSlot slot, u64 data) {
  object_at(object).private_data[slot] = data;
}

void get_private_data(VkObjectType /*type*/, u64 object, VkPrivateDataSlot slot, u64* data) {
  *data = object_at(object).private_data[slot];
}

}  // namespace

Entries instance_entries() {
  return {
      LANEWISE_ENTRY(vkEnumerateInstanceExtensionProperties, list_extensions<Level::instance>),
      LANEWISE_ENTRY(vkEnumerateDeviceExtensionProperties, list_extensions<Level::device>),
      LANEWISE_ENTRY(vkEnumerateInstanceLayerProperties, list_layers),
      LANEWISE_ENTRY(vkEnumerateDeviceLayerProperties, list_layers),
      LANEWISE_ENTRY(vkEnumerateInstanceVersion, get_version),
      LANEWISE_ENTRY(vkCreateInstance, create_instance), LANEWISE_ENTRY(vkDestroyInstance, destroy),
      LANEWISE_ENTRY(vkEnumeratePhysicalDevices, list_devices),
      LANEWISE_ENTRY(vkEnumeratePhysicalDeviceGroups, list_device_groups),
      LANEWISE_ENTRY(vkCreateDevice, create_device), LANEWISE_ENTRY(vkDestroyDevice, destroy),
      LANEWISE_ENTRY(vkGetDeviceQueue, get_queue), LANEWISE_ENTRY(vkGetDeviceQueue2, get_queue2),
      LANEWISE_ENTRY(vkCreatePrivateDataSlot,
                     create_bare<VkPrivateDataSlotCreateInfo, VkPrivateDataSlot>),
      // A slot's handle is never used again, so that a new slot holds nothing.
      LANEWISE_ENTRY(vkDestroyPrivateDataSlot, do_nothing),
      LANEWISE_ENTRY(vkSetPrivateData, set_private_data),
      LANEWISE_ENTRY(vkGetPrivateData, get_private_data),
      LANEWISE_ENTRY(vkCreateDebugUtilsMessengerEXT,
                     create_bare<VkDebugUtilsMessengerCreateInfoEXT, VkDebugUtilsMessengerEXT>),
      LANEWISE_ENTRY(vkDestroyDebugUtilsMessengerEXT, destroy),
      LANEWISE_ENTRY(vkSubmitDebugUtilsMessageEXT, do_nothing),
      LANEWISE_ENTRY(vkSetDebugUtilsObjectNameEXT, set_name),
      LANEWISE_ENTRY(vkSetDebugUtilsObjectTagEXT, do_nothing),
      LANEWISE_ENTRY(vkQueueBeginDebugUtilsLabelEXT, do_nothing),
      LANEWISE_ENTRY(vkQueueEndDebugUtilsLabelEXT, do_nothing),
      LANEWISE_ENTRY(vkQueueInsertDebugUtilsLabelEXT, do_nothing),
      LANEWISE_ENTRY(vkCmdBeginDebugUtilsLabelEXT, do_nothing),
      LANEWISE_ENTRY(vkCmdEndDebugUtilsLabelEXT, do_nothing),
      LANEWISE_ENTRY(vkCmdInsertDebugUtilsLabelEXT, do_nothing)};
}

}  // namespace lanewise::runtime::icd
