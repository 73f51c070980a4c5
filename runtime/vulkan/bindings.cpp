// The commands that bind state, and those that record a dispatch with it.

#include "runtime/vulkan/command_buffer.hpp"
#include "runtime/vulkan/entry.hpp"

namespace lanewise::runtime::icd {
namespace {

void bind_pipeline(CommandBuffer& commands, VkPipelineBindPoint /*point*/, Pipeline& pipeline) {
  commands.bound.pipeline = share(pipeline);
}

void bind_sets(CommandBuffer& commands, VkPipelineBindPoint point, VkPipelineLayout /*layout*/,
               u32 first, u32 count, const VkDescriptorSet* handles, u32 offset_count,
               const u32* offsets) {
  if (point != VK_PIPELINE_BIND_POINT_COMPUTE) return;
  std::span left(offsets, offset_count);
  for (VkDescriptorSet handle : std::span(handles, count)) {
    auto& set = get<DescriptorSet>(handle);
    const u32 taken = set.layout->dynamic_count;
    if (taken > left.size())
      throw InvalidCall("is given {} dynamic offsets, and its sets have more", offset_count);
    commands.bound.sets[first++] = {share(set), {left.begin(), left.begin() + taken}};
    left = left.subspan(taken);
  }
}

// A copy of the pushed set, since the dispatches that are recorded keep theirs.
DescriptorSet& set_to_push(CommandBuffer& commands, const PipelineLayout& layout, u32 number) {
  if (number >= layout.sets.size())
    throw InvalidCall("names set {}, which its layout lacks", number);
  auto fresh = std::make_shared<DescriptorSet>(layout.sets[number]);
  std::shared_ptr<const DescriptorSet>& bound = commands.bound.sets[number].descriptors;
  if (bound) {
    fresh->buffers = bound->buffers;
    fresh->images.insert(bound->images.begin(), bound->images.end());
  }
  bound = fresh;
  return *fresh;
}

void push_descriptors(CommandBuffer& commands, VkPipelineBindPoint point, PipelineLayout& layout,
                      u32 number, u32 count, const VkWriteDescriptorSet* writes) {
  if (point != VK_PIPELINE_BIND_POINT_COMPUTE) return;
  DescriptorSet& set = set_to_push(commands, layout, number);
  for (const VkWriteDescriptorSet& write : std::span(writes, count)) set.write(write);
}

void push_by_template(CommandBuffer& commands, VkDescriptorUpdateTemplate update,
                      PipelineLayout& layout, u32 number, const void* data) {
  set_to_push(commands, layout, number).write(update, data);
}

void push_constants(CommandBuffer& commands, VkPipelineLayout /*layout*/, VkShaderStageFlags stages,
                    u32 offset, u32 size, const void* values) {
  if ((stages & VK_SHADER_STAGE_COMPUTE_BIT) == 0) return;
  if (u64{offset} + size > kMostPushBytes)
    throw InvalidCall("pushes {} bytes at byte {}, which no device has room for", size, offset);
  std::copy_n(static_cast<const std::byte*>(values), size,
              commands.bound.push_constants.begin() + offset);
  commands.bound.pushed |= push_mask(offset, size);
}

const BoundState& ready_state(const CommandBuffer& commands) {
  if (!commands.bound.pipeline) throw InvalidCall("comes with no compute pipeline bound");
  return commands.bound;
}

void record_dispatch_base(CommandBuffer& commands, u32 base_x, u32 base_y, u32 base_z, u32 x, u32 y,
                          u32 z) {
  commands.record([=, bound = ready_state(commands)](Queue& queue) {
    dispatch(queue, bound, {x, y, z}, {base_x, base_y, base_z});
  });
}

void record_dispatch(CommandBuffer& commands, u32 x, u32 y, u32 z) {
  record_dispatch_base(commands, 0, 0, 0, x, y, z);
}

void record_dispatch_indirect(CommandBuffer& commands, BufferObject& buffer, u64 offset) {
  const sim::Range counts = buffer.part(offset, sizeof(VkDispatchIndirectCommand));
  if (counts.size < sizeof(VkDispatchIndirectCommand)) return;
  commands.record([counts, bound = ready_state(commands)](Queue& queue) {
    dispatch_indirect(queue, bound, counts);
  });
}

}  // namespace

Entries binding_entries() {
  return {LANEWISE_ENTRY(vkCmdBindPipeline, bind_pipeline),
          LANEWISE_ENTRY(vkCmdBindDescriptorSets, bind_sets),
          LANEWISE_ENTRY(vkCmdPushDescriptorSetKHR, push_descriptors),
          LANEWISE_ENTRY(vkCmdPushDescriptorSetWithTemplateKHR, push_by_template),
          LANEWISE_ENTRY(vkCmdPushConstants, push_constants),
          LANEWISE_ENTRY(vkCmdDispatch, record_dispatch),
          LANEWISE_ENTRY(vkCmdDispatchBase, record_dispatch_base),
          LANEWISE_ENTRY(vkCmdDispatchIndirect, record_dispatch_indirect)};
}

}  // namespace lanewise::runtime::icd
