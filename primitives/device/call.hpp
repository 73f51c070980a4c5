#pragma once

// One call as the caller put it, and the ranges of buffers that it comes to.

#include <lanewise/primitives.h>

#include <functional>

#include "primitives/schedule/schedule.hpp"

namespace lanewise::primitives {

struct Call {
  Primitive primitive{};
  LwCount count{};
  std::map<Slot, VkDescriptorBufferInfo> buffers;
  VkDescriptorBufferInfo scratch{};

  LwType key_type = LW_TYPE_UINT32;
  bool descending = false;
  u32 first_bit = 0;
  u32 bit_count = 32;
  bool clears_counter = false;  // reduce's

  // Whether the sort writes its keys or its values over its input.
  [[nodiscard]] bool is_in_place() const;
};

u64 input_bytes(Primitive primitive, u32 count);
u64 scratch_bytes(const Schedule& schedule);

struct BufferRules {
  u64 alignment = 0;
  std::function<u64(VkBuffer)> most_bytes;  // at least a buffer's size, which Vulkan does not tell
};

// What to bind. A single word is bound from the aligned offset below it, and has an index.
class Bindings {
 public:
  // Refuses buffers that are absent, misaligned, too small or overlapping.
  Bindings(const Call& call, const Schedule& schedule, const BufferRules& rules);

  // A shader needs a buffer even where it reads none, so these never give an empty one.
  [[nodiscard]] VkDescriptorBufferInfo of(Slot slot) const;
  [[nodiscard]] VkDescriptorBufferInfo count() const;

  [[nodiscard]] u32 count_at() const { return count_at_; }
  [[nodiscard]] u32 result_at() const { return result_at_; }

 private:
  std::map<Slot, VkDescriptorBufferInfo> ranges_;
  VkDescriptorBufferInfo count_{};
  u32 count_at_ = 0;
  u32 result_at_ = 0;
};

}  // namespace lanewise::primitives
