#pragma once

#include <optional>

#include "runtime/vulkan/images.hpp"

namespace lanewise::runtime::icd {

struct SetLayout : ObjectOf<VkDescriptorSetLayout> {
  struct Binding {
    VkDescriptorType type{};
    u32 count = 0;  // of an inline block, in bytes
    bool is_partially_bound = false;
    std::optional<u32> first_dynamic;  // its place among the set's dynamic offsets
    std::vector<std::shared_ptr<const SamplerObject>> samplers;  // if they are immutable
  };

  std::map<u32, Binding> bindings;
  u32 dynamic_count = 0;
};

struct BufferDescriptor {
  sim::Range range;
  sim::Address buffer_end = 0;  // A dynamic offset may not move the range past it.
};

// Those that its type calls for are set.
struct ImageDescriptor {
  std::shared_ptr<const SamplerObject> sampler;
  std::shared_ptr<const ImageViewObject> view;
  VkImageLayout layout{};
  std::shared_ptr<const BufferViewObject> texels;
};

struct DescriptorSet : ObjectOf<VkDescriptorSet> {
  using Place = std::pair<u32, u32>;  // a binding, and an element of it

  explicit DescriptorSet(std::shared_ptr<const SetLayout> its_layout);

  void write(const VkWriteDescriptorSet& write);
  void write(VkDescriptorUpdateTemplate update, const void* data);

  std::shared_ptr<const SetLayout> layout;
  std::map<Place, BufferDescriptor> buffers;
  std::map<Place, ImageDescriptor> images;
  std::map<u32, Bytes> inline_blocks;
};

}  // namespace lanewise::runtime::icd
