// Both forms of pipeline barrier, and the commands on events.

#include "runtime/vulkan/command_buffer.hpp"
#include "runtime/vulkan/entry.hpp"
#include "runtime/vulkan/images.hpp"
#include "runtime/vulkan/signals.hpp"

namespace lanewise::runtime::icd {
namespace {

// Those of one command.
struct Barriers {
  std::vector<Barrier> all;
  std::vector<std::pair<Transition, Barrier>> transitions;

  template <class ImageBarrier>
  void add_image(const ImageBarrier& given, Scope source, Scope target) {
    auto& image = get<ImageObject>(given.image);
    const Transition transition{share(image), image.parts(given.subresourceRange), given.oldLayout,
                                given.newLayout,
                                given.srcQueueFamilyIndex != given.dstQueueFamilyIndex};
    sim::ByteSet bytes;
    for (const ImageObject::Part part : transition.parts) {
      const sim::Range range = image.bytes(part);
      bytes.add(range.address, range.address + range.size);
    }
    for (const Interval& run : bytes.intervals()) all.push_back({source, target, run});
    // With equal layouts there is none, and they need not be the image's.
    if (given.oldLayout != given.newLayout)
      transitions.emplace_back(transition, Barrier{source, target});
  }

  void pass(Queue& queue, const Clock* before = nullptr) const {
    for (const auto& [transition, barrier] : transitions) {
      queue.touch({"the layout transition of " + transition.image->name()},
                  {{kTransition, {.writes = true, .bytes = transition.run()}}}, &barrier);
    }
    driver().hazards.pass(queue.number, all, before);
  }
};

template <class BufferBarrier>
Interval bytes_under(const BufferBarrier& barrier) {
  const sim::Range range = get<BufferObject>(barrier.buffer).part(barrier.offset, barrier.size);
  return {range.address, range.address + range.size};
}

Barriers barriers_of(Stages source, Stages target, std::span<const VkMemoryBarrier> global,
                     std::span<const VkBufferMemoryBarrier> buffers,
                     std::span<const VkImageMemoryBarrier> images) {
  Barriers barriers;
  barriers.all.push_back({{source}, {target}});
  for (const VkImageMemoryBarrier& each : images)
    barriers.add_image(each, {source, each.srcAccessMask}, {target, each.dstAccessMask});
  for (const VkMemoryBarrier& each : global)
    barriers.all.push_back({{source, each.srcAccessMask}, {target, each.dstAccessMask}});
  for (const VkBufferMemoryBarrier& each : buffers) {
    barriers.all.push_back(
        {{source, each.srcAccessMask}, {target, each.dstAccessMask}, bytes_under(each)});
  }
  return barriers;
}

Barriers barriers_of(const VkDependencyInfo& info) {
  Barriers barriers;
  const auto add = [&](const auto& each, Interval bytes) {
    barriers.all.push_back(
        {{each.srcStageMask, each.srcAccessMask}, {each.dstStageMask, each.dstAccessMask}, bytes});
  };
  for (const auto& each : std::span(info.pMemoryBarriers, info.memoryBarrierCount))
    add(each, kAllBytes);
  for (const auto& each : std::span(info.pBufferMemoryBarriers, info.bufferMemoryBarrierCount))
    add(each, bytes_under(each));
  for (const auto& each : std::span(info.pImageMemoryBarriers, info.imageMemoryBarrierCount))
    barriers.add_image(each, {each.srcStageMask, each.srcAccessMask},
                       {each.dstStageMask, each.dstAccessMask});
  return barriers;
}

void record_barriers(CommandBuffer& commands, Barriers given) {
  commands.record([barriers = std::move(given)](Queue& queue) { barriers.pass(queue); });
}

void pipeline_barrier(CommandBuffer& commands, VkPipelineStageFlags source,
                      VkPipelineStageFlags target, VkDependencyFlags /*flags*/, u32 global_count,
                      const VkMemoryBarrier* global, u32 buffer_count,
                      const VkBufferMemoryBarrier* buffers, u32 image_count,
                      const VkImageMemoryBarrier* images) {
  record_barriers(commands, barriers_of(source, target, {global, global_count},
                                        {buffers, buffer_count}, {images, image_count}));
}

void pipeline_barrier2(CommandBuffer& commands, const VkDependencyInfo* info) {
  record_barriers(commands, barriers_of(*info));
}

// The wait repeats the stages, so only it looks at them.
template <class Dependency>
void record_set_event(CommandBuffer& commands, Event& given, Dependency /*dependency*/) {
  commands.record([event = share(given)](Queue& queue) {
    if (!event->signal) event->signal = queue.signal();
  });
}

void record_reset_event(CommandBuffer& commands, Event& given, Stages /*stages*/) {
  commands.record([event = share(given)](Queue& /*queue*/) { event->signal.reset(); });
}

void record_wait(CommandBuffer& commands, VkEvent handle, Barriers given) {
  const auto event = share(get<Event>(handle));
  commands.record([event, barriers = std::move(given)](
                      Queue& queue) { barriers.pass(queue, &event->signal->clock); },
                  [event] { return event->signal.has_value(); });
}

void wait_events(CommandBuffer& commands, u32 count, const VkEvent* handles,
                 VkPipelineStageFlags source, VkPipelineStageFlags target, u32 global_count,
                 const VkMemoryBarrier* global, u32 buffer_count,
                 const VkBufferMemoryBarrier* buffers, u32 image_count,
                 const VkImageMemoryBarrier* images) {
  Barriers barriers = barriers_of(source, target, {global, global_count}, {buffers, buffer_count},
                                  {images, image_count});
  const auto transitions = std::exchange(barriers.transitions, {});
  for (u32 i = 0; i < count; ++i) {
    if (i + 1 == count) barriers.transitions = transitions;  // They happen once.
    record_wait(commands, handles[i], barriers);
  }
}

void wait_events2(CommandBuffer& commands, u32 count, const VkEvent* handles,
                  const VkDependencyInfo* infos) {
  for (u32 i = 0; i < count; ++i) record_wait(commands, handles[i], barriers_of(infos[i]));
}

}  // namespace

Entries barrier_entries() {
  return {LANEWISE_ENTRY(vkCmdPipelineBarrier, pipeline_barrier),
          LANEWISE_ENTRY(vkCmdPipelineBarrier2, pipeline_barrier2),
          LANEWISE_ENTRY(vkCmdSetEvent, record_set_event<VkPipelineStageFlags>),
          LANEWISE_ENTRY(vkCmdSetEvent2, record_set_event<const VkDependencyInfo*>),
          LANEWISE_ENTRY(vkCmdResetEvent, record_reset_event),
          LANEWISE_ENTRY(vkCmdResetEvent2, record_reset_event),
          LANEWISE_ENTRY(vkCmdWaitEvents, wait_events),
          LANEWISE_ENTRY(vkCmdWaitEvents2, wait_events2)};
}

}  // namespace lanewise::runtime::icd
