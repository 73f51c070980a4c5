#pragma once

// Images, views and samplers. An image's texels are dense whatever its tiling, so a layout is only
// a state, which each use is held to.

#include <functional>
#include <memory>
#include <string>

#include "common/data/filtering.hpp"
#include "runtime/vulkan/memory.hpp"

namespace lanewise::runtime::icd {

struct ImageObject : ObjectOf<VkImage> {
  // One layer of one level.
  struct Part {
    u32 level = 0;
    u32 layer = 0;
  };
  struct State {
    VkImageLayout layout = VK_IMAGE_LAYOUT_UNDEFINED;
    bool was_discarded = false;  // by its last transition from UNDEFINED, when it had contents
  };

  // Throws InvalidCall for parts that it lacks.
  [[nodiscard]] std::vector<Part> parts(const VkImageSubresourceRange& range) const;
  [[nodiscard]] State& state(Part part) { return states[part.level * whole.layers + part.layer]; }
  // Throws InvalidCall if no memory is bound.
  [[nodiscard]] sim::Range bytes(Part part) const;
  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::string name_of(Part part) const;

  u64 number = 0;
  ImageView whole;
  sim::Address address = 0;  // once it is bound
  std::vector<State> states;
};

struct ImageViewObject : ObjectOf<VkImageView> {
  std::shared_ptr<ImageObject> image;
  std::vector<ImageObject::Part> parts;
  ImageView view;  // from the image's address
};

struct BufferViewObject : ObjectOf<VkBufferView> {
  sim::Range range;
  ImageView view;
};

struct SamplerObject : ObjectOf<VkSampler> {
  SamplerState state;
};

// Throws Unsupported for one that is not in the table.
const TexelFormat& texel_format(VkFormat format);

// "TRANSFER_DST_OPTIMAL"
std::string layout_name(VkImageLayout layout);

// What an image barrier does to its image.
struct Transition {
  std::shared_ptr<ImageObject> image;
  std::vector<ImageObject::Part> parts;
  VkImageLayout from{};
  VkImageLayout to{};
  bool changes_owner = false;  // Both queues then state it, and it happens once.

  // Returns the bytes that it rewrote.
  [[nodiscard]] sim::ByteSet run() const;
};

}  // namespace lanewise::runtime::icd
