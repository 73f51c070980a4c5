#pragma once

#include <functional>
#include <map>

#include "vulkan/backend/memory.hpp"
#include "vulkan/frontend/reflection.hpp"

namespace lanewise::vulkan {

// The one of these that a descriptor's type calls for is set.
struct DescriptorInfo {
  VkDescriptorBufferInfo buffer{};
  VkDescriptorImageInfo image{};
  VkBufferView texels = VK_NULL_HANDLE;
};

// The images of one workload. Each has a buffer too, which is what is filled and read back, and its
// texels are copied from there before the passes and back after them.
class Images {
 public:
  using MemoryOf = std::function<const DeviceMemory&(const std::string& buffer)>;

  Images(Context& context, std::span<const Buffer> buffers, MemoryOf memory_of)
      : context_(context), buffers_(buffers), memory_of_(std::move(memory_of)) {}

  // Makes whatever the binding needs of that buffer. Throws Unsupported if the device lacks it.
  DescriptorInfo describe(const Binding& binding, const Pointer& pointer);
  void note_use_as_buffer(const std::string& buffer);

  void upload();
  void download();
  // After the buffers have been restored, for the images that passes change in place.
  void record_restore(VkCommandBuffer commands) const;

 private:
  struct Held {
    Owned<VkDeviceMemory> memory;
    Owned<VkImage> image;
    Owned<VkImageView> view;
    ImageView shape;
  };

  void require_features(const Buffer& buffer, const Binding& binding) const;
  void require_one_home(const Buffer& buffer) const;
  const Held& image_of(const Buffer& buffer, const ImageView& shape);
  VkSampler sampler_of(const ImageShape& shape);
  VkBufferView texels_of(const Buffer& buffer);
  void record_copy(VkCommandBuffer commands, const std::string& name, bool is_upload) const;

  Context& context_;
  std::span<const Buffer> buffers_;
  MemoryOf memory_of_;
  std::map<std::string, Held> images_;
  std::set<std::string> used_as_buffers_;
  std::map<const ImageShape*, Owned<VkSampler>> samplers_;
  std::vector<Owned<VkBufferView>> texel_views_;
};

}  // namespace lanewise::vulkan
