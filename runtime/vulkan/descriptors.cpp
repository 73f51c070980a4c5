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

bool is_texel_buffer(VkDescriptorType type) {
  return type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER ||
         type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
}

bool has_sampler(VkDescriptorType type) {
  return type <= VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
}

template <class Info>
Info info_at(const std::byte* bytes) {
  std::array<Info, 1> info{};
  std::memcpy(info.data(), bytes, sizeof info);
  return info[0];
}

// An immutable sampler stays.
void set_image(DescriptorSet& set, Place place, ImageDescriptor descriptor) {
  const auto& immutable = set.layout->bindings.at(place.first).samplers;
  if (!immutable.empty()) descriptor.sampler = immutable[place.second];
  set.images[place] = std::move(descriptor);
}

void write_image(DescriptorSet& set, Place place, VkDescriptorType type,
                 const VkDescriptorImageInfo& info) {
  ImageDescriptor made{.layout = info.imageLayout};
  if (has_sampler(type) && set.layout->bindings.at(place.first).samplers.empty())
    made.sampler = share(get<SamplerObject>(info.sampler));
  if (type != VK_DESCRIPTOR_TYPE_SAMPLER) made.view = share(get<ImageViewObject>(info.imageView));
  set_image(set, place, std::move(made));
}

void write_entry(DescriptorSet& set, const VkDescriptorUpdateTemplateEntry& entry,
                 const void* data) {
  const VkDescriptorType type = entry.descriptorType;
  const std::byte* const first = static_cast<const std::byte*>(data) + entry.offset;
  for (u32 i = 0; i < entry.descriptorCount; ++i) {
    const Place place = place_after(*set.layout, {entry.dstBinding, entry.dstArrayElement}, i);
    const std::byte* const given = first + i * entry.stride;
    if (type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
      inline_byte(set, place) = first[i];
    } else if (is_buffer(type)) {
      const auto info = info_at<VkDescriptorBufferInfo>(given);
      const auto& buffer = get<BufferObject>(info.buffer);
      set.buffers[place] = {buffer.part(info.offset, info.range), buffer.address + buffer.size};
    } else if (is_texel_buffer(type)) {
      set.images[place] = {.texels = share(get<BufferViewObject>(info_at<VkBufferView>(given)))};
    } else if (type <= VK_DESCRIPTOR_TYPE_STORAGE_IMAGE) {
      write_image(set, place, type, info_at<VkDescriptorImageInfo>(given));
    } else {
      throw Unsupported("descriptors of type {} are not simulated", static_cast<u32>(type));
    }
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
    } else if (source.images.contains(from)) {
      set_image(target, to, source.images[from]);
    } else {
      target.images.erase(to);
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
    if (!has_sampler(given.descriptorType) || given.pImmutableSamplers == nullptr) continue;
    for (VkSampler sampler : std::span(given.pImmutableSamplers, given.descriptorCount))
      layout.bindings[given.binding].samplers.push_back(share(get<SamplerObject>(sampler)));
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

DescriptorSet::DescriptorSet(std::shared_ptr<const SetLayout> its_layout)
    : layout(std::move(its_layout)) {
  for (const auto& [number, binding] : layout->bindings) {
    for (u32 i = 0; binding.type == VK_DESCRIPTOR_TYPE_SAMPLER && i < binding.samplers.size(); ++i)
      set_image(*this, {number, i}, {});
  }
}

void DescriptorSet::write(const VkWriteDescriptorSet& write) {
  const auto take = [&](const void* infos, std::size_t stride) {
    write_entry(*this,
                {write.dstBinding, write.dstArrayElement, write.descriptorCount,
                 write.descriptorType, 0, stride},
                infos);
  };
  if (const auto* block = chained<VkWriteDescriptorSetInlineUniformBlock>(
          write.pNext, VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK))
    return take(block->pData, 1);
  if (is_buffer(write.descriptorType))
    return take(write.pBufferInfo, sizeof(VkDescriptorBufferInfo));
  if (is_texel_buffer(write.descriptorType)) return take(write.pTexelBufferView, sizeof(u64));
  take(write.pImageInfo, sizeof(VkDescriptorImageInfo));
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
