#pragma once

#include <optional>

#include "common/backend/backend.hpp"
#include "common/backend/vacated.hpp"
#include "vulkan/backend/context.hpp"

namespace lanewise::vulkan {

// A buffer with a guard band after it. A shader cannot index before its binding.
class DeviceMemory final : public Memory {
 public:
  DeviceMemory(Context& context, std::size_t bytes, bool host_visible);

  [[nodiscard]] Layout layout() const override { return layout_; }
  void fill(std::byte value) override;
  void write(std::size_t offset, std::span<const std::byte> bytes) override;
  void read(std::size_t offset, std::size_t size, const ChunkSink& sink) override;

  [[nodiscard]] VkBuffer buffer() const { return allocation_.buffer.get(); }
  [[nodiscard]] u64 address() const;

  void relocate();
  void checkpoint();
  void record_restore(VkCommandBuffer commands) const;

 private:
  void copy(VkBuffer source, VkBuffer target, VkBufferCopy region);

  Context& context_;
  Layout layout_;
  bool host_visible_;
  Allocation allocation_;
  Vacated<Allocation> vacated_;
  std::optional<Allocation> checkpoint_;
};

}  // namespace lanewise::vulkan
