#include "vulkan/backend/adapter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "common/backend/backend.hpp"
#include "vulkan/backend/features.hpp"
#include "vulkan/backend/matrix_shapes.hpp"
#include "vulkan/frontend/compiler.hpp"

namespace lanewise::vulkan {
namespace {

DeviceKind kind_of(VkPhysicalDeviceType type) {
  if (type == VK_PHYSICAL_DEVICE_TYPE_CPU) return DeviceKind::cpu;
  return type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? DeviceKind::discrete
                                                      : DeviceKind::integrated;
}

Dim3 to_dim3(std::span<const std::uint32_t, 3> extents) {
  return {extents[0], extents[1], extents[2]};
}

u64 largest_local_heap(const VkPhysicalDeviceMemoryProperties& memory) {
  u64 largest = 0;
  for (const VkMemoryHeap& heap : std::span(memory.memoryHeaps, memory.memoryHeapCount)) {
    if ((heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0) largest = std::max(largest, heap.size);
  }
  return largest;
}

// The first family that computes and has the widest timestamps.
void choose_queue(Adapter& adapter) {
  const auto families = enumerate<VkQueueFamilyProperties>([&](auto* count, auto* items) {
    vkGetPhysicalDeviceQueueFamilyProperties(adapter.handle, count, items);
  });
  for (std::uint32_t family = 0; family < families.size(); ++family) {
    const bool computes = (families[family].queueFlags & VK_QUEUE_COMPUTE_BIT) != 0;
    if (!computes || families[family].timestampValidBits <= adapter.timestamp_bits) continue;
    adapter.queue_family = family;
    adapter.timestamp_bits = families[family].timestampValidBits;
  }
  if (adapter.timestamp_bits == 0)
    adapter.device.problem = "it has no compute queue with timestamps";
}

void add_newer_properties(Adapter& adapter) {
  Device& device = adapter.device;
  device.features = Features(adapter.handle).names();
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
  VkPhysicalDeviceVulkan11Properties v11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES};
  VkPhysicalDeviceVulkan12Properties v12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
  VkPhysicalDeviceShaderSMBuiltinsPropertiesNV sm{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV};
  VkPhysicalDeviceVulkan13Properties v13{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
  if (device.features.contains("subgroupSizeControl")) chain(properties, v13);
  chain(properties, v11);
  chain(properties, v12);
  if (device.features.contains(VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME)) chain(properties, sm);
  vkGetPhysicalDeviceProperties2(adapter.handle, &properties);

  device.uuid = format_uuid(std::to_array(v11.deviceUUID));
  device.driver = fmt::format("{} {}, {}", v12.driverName, v12.driverInfo, device.driver);
  device.subgroup_size = v11.subgroupSize;
  if ((v13.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0) {
    for (u32 size = std::max(v13.minSubgroupSize, 1U); size <= v13.maxSubgroupSize; size *= 2) {
      device.subgroup_sizes.insert(size);
    }
  }
  adapter.has_one_width = v13.minSubgroupSize == v13.maxSubgroupSize;
  adapter.is_lavapipe = v12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE;
  if (adapter.is_lavapipe) {
    device.width_variable = "LP_NATIVE_VECTOR_WIDTH";
    device.width_values = {{4, "128"}, {8, "256"}, {16, "512"}};
    // Mesa 26 offers them at 16 lanes too, and crashes as it compiles them.
    if (device.subgroup_size != 8) device.features.erase("cooperativeMatrix");
  }
  if (device.features.contains("VK_KHR_cooperative_matrix") &&
      device.features.contains("cooperativeMatrix")) {
    device.matrix_shapes = matrix_shapes_of(adapter.handle);
  }
  adapter.max_required_subgroups = v13.maxComputeWorkgroupSubgroups;
  device.max_buffer_bytes = std::min<u64>(adapter.limits.maxStorageBufferRange,
                                          v11.maxMemoryAllocationSize - 2 * kGuardBytes);
  if (sm.shaderSMCount > 0) device.sm_count = sm.shaderSMCount;
  if (!device.features.contains("subgroupBallot"))
    device.problem = "it has no subgroup ballot, so its width cannot be probed";
}

}  // namespace

Adapter::Adapter(VkPhysicalDevice physical) : handle(physical) {
  VkPhysicalDeviceProperties properties{};
  vkGetPhysicalDeviceProperties(handle, &properties);
  vkGetPhysicalDeviceMemoryProperties(handle, &memory);
  limits = properties.limits;
  device = {.name = properties.deviceName,
            .driver = fmt::format("Vulkan {}.{}", VK_API_VERSION_MAJOR(properties.apiVersion),
                                  VK_API_VERSION_MINOR(properties.apiVersion)),
            .compiler = compiler_version(),
            .kind = kind_of(properties.deviceType),
            .memory_bytes = largest_local_heap(memory),
            .max_shared_bytes = limits.maxComputeSharedMemorySize,
            .max_block_threads = limits.maxComputeWorkGroupInvocations,
            .max_block = to_dim3(limits.maxComputeWorkGroupSize),
            .max_grid = to_dim3(limits.maxComputeWorkGroupCount)};
  if (properties.apiVersion < VK_API_VERSION_1_2) {
    device.problem = "Vulkan 1.2 is needed; update the driver";
    return;
  }
  add_newer_properties(*this);
  choose_queue(*this);
}

}  // namespace lanewise::vulkan
