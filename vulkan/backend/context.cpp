#include "vulkan/backend/context.hpp"

#include <limits>

#include "common/error.hpp"
#include "common/io/host_memory.hpp"
#include "vulkan/backend/features.hpp"

namespace lanewise::vulkan {
namespace {

void barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkAccessFlags written,
             VkPipelineStageFlags to, VkAccessFlags accessed) {
  const VkMemoryBarrier memory{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = written,
                               .dstAccessMask = accessed};
  vkCmdPipelineBarrier(commands, from, to, 0, 1, &memory, 0, nullptr, 0, nullptr);
}

Owned<VkDevice> create_device(const Adapter& adapter, bool robust_buffers) {
  const Features features(adapter.handle, robust_buffers);
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = adapter.queue_family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = features.enabled_chain(),
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = count_of(features.extensions()),
                                .ppEnabledExtensionNames = features.extensions().data()};
  VkDevice device = VK_NULL_HANDLE;
  LANEWISE_VK(vkCreateDevice(adapter.handle, &info, nullptr, &device));
  return {device, [](VkDevice owned) { vkDestroyDevice(owned, nullptr); }};
}

// The specification orders the types so that the first match is the fastest.
std::uint32_t memory_type(const Adapter& adapter, std::uint32_t allowed,
                          VkMemoryPropertyFlags required, VkMemoryPropertyFlags preferred) {
  for (const VkMemoryPropertyFlags wanted : {required | preferred, required}) {
    for (std::uint32_t type = 0; type < adapter.memory.memoryTypeCount; ++type) {
      if ((allowed >> type & 1) != 0 &&
          (adapter.memory.memoryTypes[type].propertyFlags & wanted) == wanted)
        return type;
    }
  }
  throw EnvironmentError("{} has no memory of the kind needed for a storage buffer",
                         adapter.device.name);
}

}  // namespace

Context::Context(Adapter adapter, bool robust_buffers)
    : adapter_(std::move(adapter)), device_(create_device(adapter_, robust_buffers)) {
  vkGetDeviceQueue(device(), adapter_.queue_family, 0, &queue_);
  const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                     .queueFamilyIndex = adapter_.queue_family};
  pool_ = LANEWISE_VK_CREATE(CommandPool, device(), pool);
  const VkCommandBufferAllocateInfo commands{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = pool_.get(),
      .commandBufferCount = 1};
  LANEWISE_VK(vkAllocateCommandBuffers(device(), &commands, &commands_));
}

void Context::prepare_to_run() {
  if (done_) return;
  staging_ = allocate(kStagingBytes,
                      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                      VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
  void* mapped = nullptr;
  LANEWISE_VK(vkMapMemory(device(), staging_.memory.get(), 0, VK_WHOLE_SIZE, 0, &mapped));
  staging_data_ = static_cast<std::byte*>(mapped);
  done_ =
      LANEWISE_VK_CREATE(Fence, device(), VkFenceCreateInfo{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
}

Allocation Context::allocate_storage(std::size_t bytes, bool host_visible) const {
  if (host_visible || adapter_.device.is_cpu()) require_host_memory(bytes);
  return allocate(
      bytes,
      host_visible ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0);
}

Allocation Context::allocate(std::size_t bytes, VkMemoryPropertyFlags required,
                             VkMemoryPropertyFlags preferred) const {
  const bool addressable = has("bufferDeviceAddress");
  VkBufferCreateInfo buffer{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = bytes,
      .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
               VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
               VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  if (addressable) buffer.usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  Allocation allocation{.buffer = LANEWISE_VK_CREATE(Buffer, device(), buffer)};
  VkMemoryRequirements needs{};
  vkGetBufferMemoryRequirements(device(), allocation.buffer.get(), &needs);
  const VkMemoryAllocateFlagsInfo flags{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const VkMemoryAllocateInfo info{
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
      .pNext = addressable ? &flags : nullptr,
      .allocationSize = needs.size,
      .memoryTypeIndex = memory_type(adapter_, needs.memoryTypeBits, required, preferred)};
  VkDeviceMemory memory = VK_NULL_HANDLE;
  LANEWISE_VK(vkAllocateMemory(device(), &info, nullptr, &memory));
  allocation.memory = own(device(), memory, vkFreeMemory);
  LANEWISE_VK(vkBindBufferMemory(device(), allocation.buffer.get(), memory, 0));
  return allocation;
}

Owned<VkDeviceMemory> Context::allocate_for(VkImage image) const {
  VkMemoryRequirements needs{};
  vkGetImageMemoryRequirements(device(), image, &needs);
  if (adapter_.device.is_cpu()) require_host_memory(needs.size);
  const VkMemoryAllocateInfo info{
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
      .allocationSize = needs.size,
      .memoryTypeIndex =
          memory_type(adapter_, needs.memoryTypeBits, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT)};
  VkDeviceMemory memory = VK_NULL_HANDLE;
  LANEWISE_VK(vkAllocateMemory(device(), &info, nullptr, &memory));
  Owned<VkDeviceMemory> owned = own(device(), memory, vkFreeMemory);
  LANEWISE_VK(vkBindImageMemory(device(), image, memory, 0));
  return owned;
}

void Context::execute(const std::function<void(VkCommandBuffer)>& record) {
  LANEWISE_VK(vkResetCommandPool(device(), pool_.get(), 0));
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                       .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  LANEWISE_VK(vkBeginCommandBuffer(commands_, &begin));
  full_barrier(commands_);
  record(commands_);
  barrier(commands_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT,
          VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
  LANEWISE_VK(vkEndCommandBuffer(commands_));

  VkFence fence = done_.get();
  const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .commandBufferCount = 1,
                            .pCommandBuffers = &commands_};
  LANEWISE_VK(vkQueueSubmit(queue_, 1, &submit, fence));
  // The parent process holds the timeout.
  LANEWISE_VK(
      vkWaitForFences(device(), 1, &fence, VK_TRUE, std::numeric_limits<std::uint64_t>::max()));
  LANEWISE_VK(vkResetFences(device(), 1, &fence));
}

void full_barrier(VkCommandBuffer commands) {
  barrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT,
          VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
          VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
}

void dispatch_barrier(VkCommandBuffer commands) {
  barrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT,
          VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
          VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_UNIFORM_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
}

}  // namespace lanewise::vulkan
