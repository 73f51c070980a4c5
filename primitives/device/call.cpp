#include "primitives/device/call.hpp"

#include <algorithm>

#include "primitives/device/refusal.hpp"

namespace lanewise::primitives {
namespace {

constexpr u64 kWord = sizeof(u32);

// Vulkan asks for no coarser alignment than this.
u64 padded_bytes(u64 words) { return (words * kWord + 255) / 256 * 256; }

bool is_single_word(Primitive primitive, Slot slot) {
  const bool reduces = primitive == Primitive::reduce_u32 || primitive == Primitive::reduce_f32;
  return slot == (reduces ? Slot::y : Slot::count);
}

u64 bytes_used(const Call& call, Slot slot) {
  if (is_single_word(call.primitive, slot)) return kWord;
  if (call.primitive == Primitive::histogram && slot == Slot::y) return kDigits * kWord;
  return input_bytes(call.primitive, call.count.value);
}

// The first `bytes` of what was given.
VkDescriptorBufferInfo checked(const VkDescriptorBufferInfo& given, u64 bytes, u64 alignment,
                               const BufferRules& rules) {
  if (bytes == 0) return {};
  require(given.buffer != VK_NULL_HANDLE);
  require(given.offset % alignment == 0, LW_ERROR_BUFFER_MISALIGNED);
  const u64 size = rules.most_bytes(given.buffer);
  require(bytes <= given.range && given.offset <= size && bytes <= size - given.offset,
          LW_ERROR_BUFFER_TOO_SMALL);
  return {given.buffer, given.offset, bytes};
}

bool start_together(const VkDescriptorBufferInfo& a, const VkDescriptorBufferInfo& b) {
  return a.buffer == b.buffer && a.offset == b.offset;
}

void require_apart(const VkDescriptorBufferInfo& a, const VkDescriptorBufferInfo& b) {
  require(a.buffer != b.buffer || a.offset + a.range <= b.offset || b.offset + b.range <= a.offset,
          LW_ERROR_BUFFERS_OVERLAP);
}

bool is_read_only(Slot slot) { return slot == Slot::x || slot == Slot::x_values; }

void require_apart(const std::map<Slot, VkDescriptorBufferInfo>& ranges,
                   const VkDescriptorBufferInfo& count, bool may_be_in_place) {
  for (const auto& [written, range] : ranges) {
    if (is_read_only(written)) continue;
    require_apart(range, count);
    for (const auto& [other, other_range] : ranges) {
      const bool replaces = (written == Slot::y && other == Slot::x) ||
                            (written == Slot::y_values && other == Slot::x_values);
      if (other == written || (may_be_in_place && replaces && start_together(range, other_range)))
        continue;
      require_apart(range, other_range);
    }
  }
}

// Moves the start of a single word's range down to where it can be bound. Returns the word's index.
u32 widen(VkDescriptorBufferInfo& word, u64 alignment) {
  const u64 before = word.offset % alignment;
  word.offset -= before;
  word.range += before;
  return static_cast<u32>(before / kWord);
}

}  // namespace

bool Call::is_in_place() const {
  const auto is_replaced = [&](Slot input, Slot output) {
    return buffers.contains(input) && start_together(buffers.at(input), buffers.at(output));
  };
  return is_replaced(Slot::x, Slot::y) || is_replaced(Slot::x_values, Slot::y_values);
}

u64 input_bytes(Primitive primitive, u32 count) {
  return count * (primitive == Primitive::histogram ? 1 : kWord);
}

u64 scratch_bytes(const Schedule& schedule) {
  u64 bytes = 0;
  for (const auto& [slot, words] : schedule.scratch_words) bytes += padded_bytes(words);
  return bytes;
}

Bindings::Bindings(const Call& call, const Schedule& schedule, const BufferRules& rules) {
  for (const auto& [slot, given] : call.buffers) {
    const u64 alignment = is_single_word(call.primitive, slot) ? kWord : rules.alignment;
    ranges_[slot] = checked(given, bytes_used(call, slot), alignment, rules);
  }
  u64 offset = checked(call.scratch, scratch_bytes(schedule), rules.alignment, rules).offset;
  for (const auto& [slot, words] : schedule.scratch_words) {
    ranges_[slot] = {call.scratch.buffer, offset, words * kWord};
    offset += padded_bytes(words);
  }
  if (call.count.buffer != VK_NULL_HANDLE)
    count_ = checked({call.count.buffer, call.count.offset, kWord}, kWord, kWord, rules);
  std::erase_if(ranges_, [](const auto& entry) { return entry.second.range == 0; });
  require_apart(ranges_, count_, is_sort(call.primitive));

  count_at_ = widen(count_, rules.alignment);
  for (auto& [slot, range] : ranges_) {
    if (is_single_word(call.primitive, slot)) result_at_ = widen(range, rules.alignment);
  }
}

VkDescriptorBufferInfo Bindings::of(Slot slot) const {
  const auto found = ranges_.find(slot);
  return (found != ranges_.end() ? found : ranges_.begin())->second;
}

VkDescriptorBufferInfo Bindings::count() const { return count_.range > 0 ? count_ : of(Slot::x); }

}  // namespace lanewise::primitives
