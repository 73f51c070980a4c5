#include "primitives/device/physical_device.hpp"

#include <algorithm>
#include <span>

#include "primitives/device/refusal.hpp"

namespace lanewise::primitives {
namespace {

constexpr LwPrimitiveFlags kWideStatuses = LW_PRIMITIVE_SCAN_BIT | LW_PRIMITIVE_COMPACT_BIT;
constexpr LwPrimitiveFlags kCountInSharedMemory =
    LW_PRIMITIVE_SORT_KEYS_BIT | LW_PRIMITIVE_SORT_PAIRS_BIT | LW_PRIMITIVE_HISTOGRAM_BIT;

// Empties the structs, and chains the first three, and the fourth if the device knows it.
void chain(LwRequirements& all, bool with_robustness) {
  all = {};
  all.features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &all.vulkan12};
  all.vulkan12 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &all.subgroupSizeControl};
  all.subgroupSizeControl = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES_EXT,
                             with_robustness ? &all.pipelineRobustness : nullptr};
  all.pipelineRobustness = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_ROBUSTNESS_FEATURES_EXT};
}

template <class Struct>
Struct found_in(const void* chain, VkStructureType type) {
  for (const auto* link = static_cast<const VkBaseInStructure*>(chain); link != nullptr;
       link = link->pNext) {
    if (link->sType == type) return *reinterpret_cast<const Struct*>(link);
  }
  return {};
}

}  // namespace

FeatureSet FeatureSet::in_chain(const void* chain) {
#define LANEWISE_FIND(Struct, TYPE) \
  found_in<VkPhysicalDevice##Struct>(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##TYPE)
  const auto v10 = LANEWISE_FIND(Features2, FEATURES_2).features;
  const auto v12 = LANEWISE_FIND(Vulkan12Features, VULKAN_1_2_FEATURES);
  const auto v13 = LANEWISE_FIND(Vulkan13Features, VULKAN_1_3_FEATURES);
  const auto model = LANEWISE_FIND(VulkanMemoryModelFeatures, VULKAN_MEMORY_MODEL_FEATURES);
  const auto sizes = LANEWISE_FIND(SubgroupSizeControlFeatures, SUBGROUP_SIZE_CONTROL_FEATURES);
  const auto atomics = LANEWISE_FIND(ShaderAtomicInt64Features, SHADER_ATOMIC_INT64_FEATURES);
  const auto storage = LANEWISE_FIND(8BitStorageFeatures, 8BIT_STORAGE_FEATURES);
  const auto robust =
      LANEWISE_FIND(PipelineRobustnessFeaturesEXT, PIPELINE_ROBUSTNESS_FEATURES_EXT);
#undef LANEWISE_FIND
  return {.memory_model = v12.vulkanMemoryModel || model.vulkanMemoryModel,
          .full_subgroups = v13.computeFullSubgroups || sizes.computeFullSubgroups,
          .int64 = v10.shaderInt64 != VK_FALSE,
          .int64_atomics = v12.shaderBufferInt64Atomics || atomics.shaderBufferInt64Atomics,
          .bytes = v12.storageBuffer8BitAccess || storage.storageBuffer8BitAccess,
          .pipeline_robustness = robust.pipelineRobustness != VK_FALSE};
}

PhysicalDevice::PhysicalDevice(const LwTarget& target) : primitives_(target.primitives) {
  require(target.getInstanceProcAddr != nullptr && target.instance != nullptr &&
          target.physicalDevice != nullptr && primitives_ != 0 && primitives_ <= LW_PRIMITIVE_ALL);
#define LANEWISE_ASK(name, ...)                                    \
  LANEWISE_LOAD(target.getInstanceProcAddr, target.instance, name) \
  (target.physicalDevice, __VA_ARGS__)
  LANEWISE_ASK(vkGetPhysicalDeviceProperties, &properties_);
  if (properties_.apiVersion < VK_API_VERSION_1_2) return;

  u32 count = 0;
  LANEWISE_ASK(vkEnumerateDeviceExtensionProperties, nullptr, &count, nullptr);
  extensions_.resize(count);
  LANEWISE_ASK(vkEnumerateDeviceExtensionProperties, nullptr, &count, extensions_.data());

  VkPhysicalDeviceShaderSMBuiltinsPropertiesNV sms{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV, &subgroups_};
  VkPhysicalDeviceProperties2 newer{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &subgroups_};
  if (has(VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME)) newer.pNext = &sms;
  LANEWISE_ASK(vkGetPhysicalDeviceProperties2, &newer);
  sm_count_ = sms.shaderSMCount;

  LwRequirements offered;
  chain(offered, has(VK_EXT_PIPELINE_ROBUSTNESS_EXTENSION_NAME));
  if (!has(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME) &&
      properties_.apiVersion < VK_API_VERSION_1_3) {
    offered.vulkan12.pNext = nullptr;
  }
  LANEWISE_ASK(vkGetPhysicalDeviceFeatures2, &offered.features);
#undef LANEWISE_ASK
  features_ = FeatureSet::in_chain(&offered.features);
}

bool PhysicalDevice::has(std::string_view extension) const {
  return std::ranges::any_of(extensions_, [&](const VkExtensionProperties& offered) {
    return extension == offered.extensionName;
  });
}

const char* PhysicalDevice::missing_feature(const FeatureSet& features) const {
  if (!features.memory_model) return "vulkanMemoryModel";
  if (!features.full_subgroups) return "computeFullSubgroups";
  if ((primitives_ & kWideStatuses) != 0) {
    if (!features.int64) return "shaderInt64";
    if (!features.int64_atomics) return "shaderBufferInt64Atomics";
  }
  if ((primitives_ & LW_PRIMITIVE_HISTOGRAM_BIT) != 0 && !features.bytes)
    return "storageBuffer8BitAccess";
  return nullptr;
}

const char* PhysicalDevice::missing() const {
  constexpr VkSubgroupFeatureFlags kOperations =
      VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT |
      VK_SUBGROUP_FEATURE_ARITHMETIC_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT |
      VK_SUBGROUP_FEATURE_SHUFFLE_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT;
  if (properties_.apiVersion < VK_API_VERSION_1_2) return "Vulkan 1.2";
  if (!has(VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME)) return VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME;
  if (subgroups_.subgroupSize < 4 || subgroups_.subgroupSize > 128)
    return "subgroups of 4 to 128 lanes";
  if ((subgroups_.supportedOperations & kOperations) != kOperations)
    return "subgroup votes, arithmetic, ballots and shuffles";
  if (limits().maxPerStageDescriptorStorageBuffers < 6) return "6 storage buffers for a shader";
  if ((primitives_ & kCountInSharedMemory) != 0 && limits().maxComputeSharedMemorySize < 32 << 10)
    return "32 KiB of shared memory";
  return missing_feature(features_);
}

void PhysicalDevice::fill(LwRequirements& requirements) const {
  chain(requirements, features_.pipeline_robustness);
  const auto add = [&](const char* extension) {
    if (has(extension)) requirements.extensionNames[requirements.extensionCount++] = extension;
  };
  add(VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME);
  add(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME);
  if (features_.pipeline_robustness) add(VK_EXT_PIPELINE_ROBUSTNESS_EXTENSION_NAME);
  requirements.pipelineRobustness.pipelineRobustness = features_.pipeline_robustness;
  requirements.subgroupSizeControl.computeFullSubgroups = VK_TRUE;
  requirements.vulkan12.vulkanMemoryModel = VK_TRUE;
  requirements.vulkan12.shaderBufferInt64Atomics = (primitives_ & kWideStatuses) != 0;
  requirements.features.features.shaderInt64 = (primitives_ & kWideStatuses) != 0;
  requirements.vulkan12.storageBuffer8BitAccess = (primitives_ & LW_PRIMITIVE_HISTOGRAM_BIT) != 0;
}

FeatureSet PhysicalDevice::require_enabled(const VkDeviceCreateInfo& info) const {
  require(missing() == nullptr, LW_ERROR_FEATURE_NOT_PRESENT);
  FeatureSet enabled = FeatureSet::in_chain(info.pNext);
  if (info.pEnabledFeatures != nullptr)
    enabled.int64 = info.pEnabledFeatures->shaderInt64 != VK_FALSE;
  const bool pushes = std::ranges::any_of(
      std::span(info.ppEnabledExtensionNames, info.enabledExtensionCount),
      [](std::string_view name) { return name == VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME; });
  require(pushes && missing_feature(enabled) == nullptr, LW_ERROR_FEATURE_NOT_ENABLED);
  return enabled;
}

Hardware PhysicalDevice::hardware() const {
  // Only NVIDIA's GPUs are known to start blocks in order, and only they tell their SMs.
  return {.name = properties_.deviceName,
          .width = subgroups_.subgroupSize,
          .max_threads = std::min(limits().maxComputeWorkGroupInvocations,
                                  limits().maxComputeWorkGroupSize[0]),
          .shared_bytes = limits().maxComputeSharedMemorySize,
          .max_columns = limits().maxComputeWorkGroupCount[0],
          .sm_count = sm_count_,
          .is_cpu = properties_.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
          .starts_blocks_in_order = sm_count_ > 0};
}

}  // namespace lanewise::primitives
