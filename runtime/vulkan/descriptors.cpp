#include "runtime/vulkan/descriptors.hpp"

#include <cstring>

#include "runtime/vulkan/entry.hpp"

namespace lanewise::runtime::icd {
namespace {

using Place = DescriptorSet::Place;

struct DescriptorPool : ObjectOf<VkDescriptorPool> {
  Members sets;
};

struct UpdateTemplate : ObjectOf<VkDescriptorUpdateTemplate> {
  std::vector<VkDescriptorUpdateTemplateEntry> entries;
};

bool is_dynamic(VkDescriptorType type) {
  return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
         type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

bool is_buffer(VkDescriptorType type) {
  return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER || type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER ||
         is_dynamic(type);
}

// An update that passes the end of a binding goes on in the next.
Place place_after(const SetLayout& layout, Place first, u32 steps) {
  u64 element = u64{first.second} + steps;
  for (auto at = layout.bindings.find(first.first); at != layout.bindings.end(); ++at) {
    if (element < at->second.count) return {at->first, static_cast<u32>(element)};
    element -= at->second.count;
  }
  throw InvalidCall("updates element {} of binding {}, which the set's layout lacks",
                    first.second + steps, first.first);
}

std::byte& inline_byte(DescriptorSet& set, Place place) {
  Bytes& block = set.inline_blocks[place.first];
  block.resize(set.layout->bindings.at(place.first).count);
  return block[place.second];
}

void write_entry(DescriptorSet& set, const VkDescriptorUpdateTemplateEntry& entry,
                 const void* data) {
  const bool is_inline = entry.descriptorType == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
  if (!is_inline && !is_buffer(entry.descriptorType))
    throw Unsupported("descriptors of images, samplers and texel buffers are not simulated");
  const std::byte* const first = static_cast<const std::byte*>(data) + entry.offset;
  for (u32 i = 0; i < entry.descriptorCount; ++i) {
    const Place place = place_after(*set.layout, {entry.dstBinding, entry.dstArrayElement}, i);
    if (is_inline) {
      inline_byte(set, place) = first[i];
      continue;
    }
    VkDescriptorBufferInfo info{};
    std::memcpy(&info, first + i * entry.stride, sizeof info);
    const auto& buffer = get<BufferObject>(info.buffer);
    set.buffers[place] = {buffer.part(info.offset, info.range), buffer.address + buffer.size};
  }
}

void copy_descriptors(const VkCopyDescriptorSet& copy) {
  auto& source = get<DescriptorSet>(copy.srcSet);
  auto& target = get<DescriptorSet>(copy.dstSet);
  for (u32 i = 0; i < copy.descriptorCount; ++i) {
    const Place from = place_after(*source.layout, {copy.srcBinding, copy.srcArrayElement}, i);
    const Place to = place_after(*target.layout, {copy.dstBinding, copy.dstArrayElement}, i);
    if (source.inline_blocks.contains(from.first)) {
      inline_byte(target, to) = inline_byte(source, from);
    } else if (source.buffers.contains(from)) {
      target.buffers[to] = source.buffers[from];
    } else {
      target.buffers.erase(to);
    }
  }
}

void update_sets(u32 write_count, const VkWriteDescriptorSet* writes, u32 copy_count,
                 const VkCopyDescriptorSet* copies) {
  for (const VkWriteDescriptorSet& write : std::span(writes, write_count))
    get<DescriptorSet>(write.dstSet).write(write);
  std::ranges::for_each(std::span(copies, copy_count), copy_descriptors);
}

void create_set_layout(const VkDescriptorSetLayoutCreateInfo* info, VkDescriptorSetLayout* handle) {
  auto& layout = create<SetLayout>(handle);
  const auto* flags = chained<VkDescriptorSetLayoutBindingFlagsCreateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO);
  for (u32 i = 0; i < info->bindingCount; ++i) {
    const VkDescriptorSetLayoutBinding& given = info->pBindings[i];
    const bool is_partial =
        flags != nullptr && i < flags->bindingCount &&
        (flags->pBindingFlags[i] & VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT) != 0;
    layout.bindings[given.binding] = {given.descriptorType, given.descriptorCount, is_partial};
  }
  for (auto& [number, binding] : layout.bindings) {
    if (!is_dynamic(binding.type)) continue;
    binding.first_dynamic = layout.dynamic_count;
    layout.dynamic_count += binding.count;
  }
}

void get_layout_support(const VkDescriptorSetLayoutCreateInfo* /*info*/,
                        VkDescriptorSetLayoutSupport* support) {
  support->supported = VK_TRUE;
}

void create_descriptor_pool(const VkDescriptorPoolCreateInfo* /*info*/, VkDescriptorPool* handle) {
  create<DescriptorPool>(handle);
}

void reset_descriptor_pool(DescriptorPool& pool, VkDescriptorPoolResetFlags /*flags*/) {
  pool.sets.clear();
}

void allocate_sets(const VkDescriptorSetAllocateInfo* info, VkDescriptorSet* sets) {
  auto& pool = get<DescriptorPool>(info->descriptorPool);
  for (u32 i = 0; i < info->descriptorSetCount; ++i) {
    create<DescriptorSet>(&sets[i], share(get<SetLayout>(info->pSetLayouts[i])));
    pool.sets.add(sets[i]);
  }
}

void free_sets(DescriptorPool& pool, u32 count, const VkDescriptorSet* sets) {
  for (VkDescriptorSet set : std::span(sets, count)) pool.sets.remove(set);
}

void create_template(const VkDescriptorUpdateTemplateCreateInfo* info,
                     VkDescriptorUpdateTemplate* handle) {
  const std::span entries(info->pDescriptorUpdateEntries, info->descriptorUpdateEntryCount);
  create<UpdateTemplate>(handle).entries.assign(entries.begin(), entries.end());
}

void update_by_template(DescriptorSet& set, VkDescriptorUpdateTemplate update, const void* data) {
  set.write(update, data);
}

}  // namespace

void DescriptorSet::write(const VkWriteDescriptorSet& write) {
  const auto* block = chained<VkWriteDescriptorSetInlineUniformBlock>(
      write.pNext, VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK);
  write_entry(*this,
              {write.dstBinding, write.dstArrayElement, write.descriptorCount, write.descriptorType,
               0, sizeof(VkDescriptorBufferInfo)},
              block == nullptr ? write.pBufferInfo : block->pData);
}

void DescriptorSet::write(VkDescriptorUpdateTemplate update, const void* data) {
  for (const auto& entry : get<UpdateTemplate>(update).entries) write_entry(*this, entry, data);
}

Entries descriptor_entries() {
  return {LANEWISE_ENTRY(vkCreateDescriptorSetLayout, create_set_layout),
          LANEWISE_ENTRY(vkDestroyDescriptorSetLayout, destroy),
          LANEWISE_ENTRY(vkGetDescriptorSetLayoutSupport, get_layout_support),
          LANEWISE_ENTRY(vkCreateDescriptorPool, create_descriptor_pool),
          LANEWISE_ENTRY(vkDestroyDescriptorPool, destroy),
          LANEWISE_ENTRY(vkResetDescriptorPool, reset_descriptor_pool),
          LANEWISE_ENTRY(vkAllocateDescriptorSets, allocate_sets),
          LANEWISE_ENTRY(vkFreeDescriptorSets, free_sets),
          LANEWISE_ENTRY(vkUpdateDescriptorSets, update_sets),
          LANEWISE_ENTRY(vkCreateDescriptorUpdateTemplate, create_template),
          LANEWISE_ENTRY(vkDestroyDescriptorUpdateTemplate, destroy),
          LANEWISE_ENTRY(vkUpdateDescriptorSetWithTemplate, update_by_template)};
}

}  // namespace lanewise::runtime::icd
