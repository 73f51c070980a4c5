#pragma once

// Vulkan's rules for what orders one access after another.

#include <vulkan/vulkan_core.h>

#include "runtime/order/clock.hpp"
#include "simulator/memory/byte_set.hpp"

namespace lanewise::runtime::icd {

using Stages = VkPipelineStageFlags2;
using Accesses = VkAccessFlags2;
using Interval = sim::ByteSet::Interval;

constexpr Interval kAllBytes{0, ~u64{0}};

// One side of a barrier. Or the way in which a command touches memory: its stage, and each access
// flag that covers it.
struct Scope {
  Stages stages = 0;
  Accesses accesses = 0;
};

constexpr Accesses kAnyRead = VK_ACCESS_2_MEMORY_READ_BIT;
constexpr Accesses kAnyWrite = VK_ACCESS_2_MEMORY_WRITE_BIT;
constexpr Scope kStorageRead{
    VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
    kAnyRead | VK_ACCESS_2_SHADER_READ_BIT | VK_ACCESS_2_SHADER_STORAGE_READ_BIT};
constexpr Scope kStorageWrite{
    VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
    kAnyWrite | VK_ACCESS_2_SHADER_WRITE_BIT | VK_ACCESS_2_SHADER_STORAGE_WRITE_BIT};
// Older editions of the specification count a uniform buffer under SHADER_READ too.
constexpr Scope kUniformRead{VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
                             kAnyRead | VK_ACCESS_2_UNIFORM_READ_BIT | VK_ACCESS_2_SHADER_READ_BIT};
constexpr Scope kSampledRead{
    VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
    kAnyRead | VK_ACCESS_2_SHADER_READ_BIT | VK_ACCESS_2_SHADER_SAMPLED_READ_BIT};
// A layout transition rewrites its image between the two sides of its barrier, in no stage of
// Vulkan's.
constexpr Scope kTransition{Stages{1} << 63, kAnyWrite};
constexpr Scope kIndirectRead{VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT,
                              kAnyRead | VK_ACCESS_2_INDIRECT_COMMAND_READ_BIT};
constexpr Scope kCopyRead{VK_PIPELINE_STAGE_2_COPY_BIT, kAnyRead | VK_ACCESS_2_TRANSFER_READ_BIT};
constexpr Scope kCopyWrite{VK_PIPELINE_STAGE_2_COPY_BIT,
                           kAnyWrite | VK_ACCESS_2_TRANSFER_WRITE_BIT};
constexpr Scope kClearWrite{VK_PIPELINE_STAGE_2_CLEAR_BIT, kCopyWrite.accesses};
constexpr Scope kHostRead{VK_PIPELINE_STAGE_2_HOST_BIT, kAnyRead | VK_ACCESS_2_HOST_READ_BIT};

// "COMPUTE_SHADER and SHADER_WRITE": the masks that a barrier needs for one of those.
std::string masks_for(Scope use);

struct Barrier {
  Scope source;
  Scope target;
  Interval bytes = kAllBytes;  // It orders all commands, but only the writes to these.
};

// What a fence, a semaphore or an event was signalled after.
struct Signal {
  Clock clock;
  u32 queue = 0;
  Stages stages = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT;  // of that queue's own commands
};

// How far barriers and semaphores have put later commands after one access.
class Dependencies {
 public:
  Dependencies(Moment at, Scope use, Interval hull) : at_(at), use_(use), hull_(hull) {}

  [[nodiscard]] Moment at() const { return at_; }
  [[nodiscard]] Scope use() const { return use_; }
  [[nodiscard]] Interval hull() const { return hull_; }  // from its first byte to its last

  // The barriers of one command do not chain with each other.
  void pass(u32 queue, std::span<const Barrier> barriers);
  void pass_wait(u32 queue, const Signal& signal, Stages waiting);
  void make_available() { available_ = {kAllBytes}; }

  [[nodiscard]] bool precedes(u32 queue, Stages stages) const;
  // For a write: the bytes that may be overwritten, and those that may be read in a certain way.
  [[nodiscard]] const std::vector<Interval>& available() const { return available_; }
  [[nodiscard]] std::vector<Interval> visible_to(Scope use) const;

 private:
  struct Visibility {
    Scope to;
    Interval bytes;
  };

  [[nodiscard]] bool is_within(u32 queue, Stages source) const;
  void follow(u32 queue, Stages stages);
  void show(Scope to, Interval bytes);

  Moment at_;  // A queue is a timeline.
  Scope use_;
  Interval hull_;
  std::vector<Stages> followers_;  // by queue
  std::vector<Interval> available_;
  std::vector<Visibility> visible_;
};

inline bool covers(Interval outer, Interval inner) {
  return outer.first <= inner.first && inner.second <= outer.second;
}
inline Interval common_part(Interval a, Interval b) {
  return {std::max(a.first, b.first), std::min(a.second, b.second)};
}
inline bool is_empty(Interval bytes) { return bytes.first >= bytes.second; }

}  // namespace lanewise::runtime::icd
