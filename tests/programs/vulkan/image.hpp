#pragma once

#include "tests/programs/vulkan/gpu.hpp"

namespace lanewise::scenario {

// A square image of rgba16f, which a shader has at binding 2.
class Image {
 public:
  explicit Image(const Gpu& gpu, u32 side = 16, u32 levels = 1) : gpu_(gpu), side_(side) {
    constexpr VkFormat kFormat = VK_FORMAT_R16G16B16A16_SFLOAT;
    handle = gpu.make(vkCreateImage,
                      {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                       .imageType = VK_IMAGE_TYPE_2D,
                       .format = kFormat,
                       .extent = {side, side, 1},
                       .mipLevels = levels,
                       .arrayLayers = 1,
                       .samples = VK_SAMPLE_COUNT_1_BIT,
                       .usage = VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
                                VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT});
    VkMemoryRequirements needs{};
    vkGetImageMemoryRequirements(gpu.device, handle, &needs);
    VkDeviceMemory memory = gpu.make(
        vkAllocateMemory, {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, 0});
    must(vkBindImageMemory(gpu.device, handle, memory, 0));
    view_ = gpu.make(vkCreateImageView, {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                         nullptr,
                                         0,
                                         handle,
                                         VK_IMAGE_VIEW_TYPE_2D,
                                         kFormat,
                                         {},
                                         kAll});
    change(VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL, kNothing);
  }

  // For whatever comes later.
  void change(VkImageLayout from, VkImageLayout to, Side after) const {
    const VkImageMemoryBarrier info{VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    nullptr,
                                    after.access,
                                    VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                    from,
                                    to,
                                    0,
                                    0,
                                    handle,
                                    kAll};
    vkCmdPipelineBarrier(gpu_.commands, after.stage, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0,
                         nullptr, 0, nullptr, 1, &info);
  }

  // Texel i of the first 16 x 16 becomes i.
  void number(const std::string& declared = "rgba16f") const {
    run("number", "layout(binding = 2, " + declared + ") uniform image2D image;",
        "imageStore(image, ivec2(i % 16, i / 16), vec4(i));", {{}, view_, VK_IMAGE_LAYOUT_GENERAL},
        {});
  }

  // y[i] becomes `value`, in which at(level) is a sample of the ith of 16 x 16 parts.
  void sample(const std::string& value, const Array& y, VkImageLayout layout) const {
    VkSampler sampler = gpu_.make(vkCreateSampler, {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                                    .maxLod = VK_LOD_CLAMP_NONE});
    run("sample",
        "layout(binding = 2) uniform sampler2D image;\n"
        "#define at(level) uint(textureLod(image, (vec2(i % 16, i / 16) + 0.5) / 16, level).r)",
        "y[i] = " + value + ";", {sampler, view_, layout}, y);
  }

  // Stretches all of level 0 over all of a level of `to`.
  void blit(const Image& to, u32 level, VkFilter filter) const {
    const auto corner = [](u32 side) {
      return VkOffset3D{static_cast<i32>(side), static_cast<i32>(side), 1};
    };
    const VkImageBlit all{{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                          {{}, corner(side_)},
                          {VK_IMAGE_ASPECT_COLOR_BIT, level, 0, 1},
                          {{}, corner(to.side_ >> level)}};
    vkCmdBlitImage(gpu_.commands, handle, VK_IMAGE_LAYOUT_GENERAL, to.handle,
                   VK_IMAGE_LAYOUT_GENERAL, 1, &all, filter);
  }

  VkImage handle{};

 private:
  static constexpr VkImageSubresourceRange kAll{VK_IMAGE_ASPECT_COLOR_BIT, 0,
                                                VK_REMAINING_MIP_LEVELS, 0, 1};

  void run(const std::string& name, const std::string& declaration, const std::string& body,
           const VkDescriptorImageInfo& info, const Array& y) const {
    const VkDescriptorType type = info.sampler == VK_NULL_HANDLE
                                      ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE
                                      : VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    const Kernel kernel = gpu_.kernel(name, body, {.third = {declaration, type, 1}});
    gpu_.push_descriptor(kernel, {.dstBinding = 2, .descriptorType = type, .pImageInfo = &info});
    gpu_.run(kernel, {}, y);
  }

  const Gpu& gpu_;
  u32 side_;
  VkImageView view_{};
};

}  // namespace lanewise::scenario
