#include "vulkan/backend/memory.hpp"

#include <algorithm>
#include <cstring>

#include "common/error.hpp"

namespace lanewise::vulkan {

// The guard is doubled so that a whole number of a shader's elements still covers kGuardBytes.
DeviceMemory::DeviceMemory(Context& context, std::size_t bytes, bool host_visible)
    : context_(context),
      layout_{0, bytes, round_up(bytes + 2 * kGuardBytes, sizeof(u32))},
      host_visible_(host_visible),
      allocation_(context.allocate_storage(layout_.allocated, host_visible)) {}

void DeviceMemory::fill(std::byte value) {
  context_.execute([&](VkCommandBuffer commands) {
    vkCmdFillBuffer(commands, buffer(), 0, layout_.allocated,
                    0x01010101U * std::to_integer<u32>(value));
  });
}

void DeviceMemory::write(std::size_t offset, std::span<const std::byte> bytes) {
  for (std::size_t done = 0; done < bytes.size(); done += Context::kStagingBytes) {
    const std::size_t length = std::min(Context::kStagingBytes, bytes.size() - done);
    std::memcpy(context_.staging(), &bytes[done], length);
    copy(context_.staging_buffer(), buffer(), {0, offset + done, length});
  }
}

void DeviceMemory::read(std::size_t offset, std::size_t size, const ChunkSink& sink) {
  for (std::size_t done = 0; done < size; done += Context::kStagingBytes) {
    const std::size_t length = std::min(Context::kStagingBytes, size - done);
    copy(buffer(), context_.staging_buffer(), {offset + done, 0, length});
    sink({context_.staging(), length});
  }
}

u64 DeviceMemory::address() const {
  if (!context_.has("bufferDeviceAddress")) {
    throw Unsupported("an address needs bufferDeviceAddress, which this device lacks");
  }
  const VkBufferDeviceAddressInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                       .buffer = buffer()};
  return vkGetBufferDeviceAddress(context_.device(), &info);
}

void DeviceMemory::relocate() {
  vacated_.move(allocation_, layout_.allocated, [&] {
    Allocation fresh = context_.allocate_storage(layout_.allocated, host_visible_);
    copy(buffer(), fresh.buffer.get(), {0, 0, layout_.allocated});
    return fresh;
  });
}

void DeviceMemory::checkpoint() {
  if (layout_.end == 0) return;
  checkpoint_ = context_.allocate_storage(layout_.end);
  copy(buffer(), checkpoint_->buffer.get(), {0, 0, layout_.end});
}

void DeviceMemory::record_restore(VkCommandBuffer commands) const {
  if (!checkpoint_) return;
  const VkBufferCopy region{0, 0, layout_.end};
  vkCmdCopyBuffer(commands, checkpoint_->buffer.get(), buffer(), 1, &region);
}

void DeviceMemory::copy(VkBuffer source, VkBuffer target, VkBufferCopy region) {
  context_.execute(
      [&](VkCommandBuffer commands) { vkCmdCopyBuffer(commands, source, target, 1, &region); });
}

}  // namespace lanewise::vulkan
