#pragma once

#include <array>

#include "runtime/vulkan/object.hpp"
#include "runtime/vulkan/tables.hpp"

namespace lanewise::runtime::icd {

struct LogicalDevice : ObjectOf<VkDevice> {
  bool has_robust_buffers = false;
  bool has_robust_images = false;
  std::map<std::pair<u32, u32>, VkQueue> queues;  // by family and index
  Members members;                                // the same
};

// The first reports graphics too, since some programs accept no other.
constexpr VkQueueFlags kComputeQueue = VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT;
constexpr std::array<VkQueueFamilyProperties, 3> kQueueFamilies{
    {{kComputeQueue | VK_QUEUE_GRAPHICS_BIT, 4, 64, {1, 1, 1}},
     {kComputeQueue, 4, 64, {1, 1, 1}},
     {VK_QUEUE_TRANSFER_BIT, 2, 64, {1, 1, 1}}}};

// As on a discrete card, the device's own memory cannot be mapped, and the host's is coherent.
constexpr VkMemoryPropertyFlags kHostMemory =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
constexpr u64 kHeapBytes = u64{16} << 30;
constexpr VkPhysicalDeviceMemoryProperties kMemory{
    .memoryTypeCount = 3,
    .memoryTypes = {{VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0},
                    {kHostMemory, 1},
                    {kHostMemory | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, 1}},
    .memoryHeapCount = 2,
    .memoryHeaps = {{kHeapBytes, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}, {kHeapBytes, 0}}};

constexpr u32 kMostPushDescriptors = 32;

const Properties& device_properties();
VkImageFormatProperties image_limits(VkImageType type);
bool offers_feature(std::string_view name);

}  // namespace lanewise::runtime::icd
