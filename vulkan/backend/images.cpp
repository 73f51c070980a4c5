#include "vulkan/backend/images.hpp"

#include <array>
#include <utility>

#include "common/error.hpp"
#include "vulkan/frontend/arguments.hpp"

namespace lanewise::vulkan {
namespace {

VkFormat format_of(const Buffer& buffer) {
  return static_cast<VkFormat>(buffer.image.value().format->vulkan);
}

VkFormatProperties properties_of(const Context& context, const Buffer& buffer) {
  VkFormatProperties properties{};
  vkGetPhysicalDeviceFormatProperties(context.adapter().handle, format_of(buffer), &properties);
  return properties;
}

VkExtent3D extent_of(const ImageView& shape) {
  const auto [width, height, depth] = shape.levels[0].size;
  return {width, height, depth};
}

VkImageCreateInfo image_info(const Context& context, const Buffer& buffer, const ImageView& shape) {
  VkImageCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .imageType = static_cast<VkImageType>(shape.dimensions - 1),
      .format = format_of(buffer),
      .extent = extent_of(shape),
      .mipLevels = 1,
      .arrayLayers = shape.layers,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
  const VkFormatFeatureFlags offered = properties_of(context, buffer).optimalTilingFeatures;
  if ((offered & VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT) != 0)
    info.usage |= VK_IMAGE_USAGE_SAMPLED_BIT;
  if ((offered & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT) != 0)
    info.usage |= VK_IMAGE_USAGE_STORAGE_BIT;
  VkImageFormatProperties most{};
  vkGetPhysicalDeviceImageFormatProperties(context.adapter().handle, info.format, info.imageType,
                                           info.tiling, info.usage, 0, &most);
  if (info.extent.width > most.maxExtent.width || info.extent.height > most.maxExtent.height ||
      info.extent.depth > most.maxExtent.depth || info.arrayLayers > most.maxArrayLayers) {
    throw Unsupported(
        "image '{}' of {} is over the device's limit of {} x {} x {} in {} layers; use a smaller "
        "size",
        buffer.name, shape.extent_at(0), most.maxExtent.width, most.maxExtent.height,
        most.maxExtent.depth, most.maxArrayLayers);
  }
  return info;
}

}  // namespace

void Images::require_features(const Buffer& buffer, const Binding& binding) const {
  const VkFormatProperties offered = properties_of(context_, buffer);
  const ImageDeclaration& declared = binding.image.value();
  const auto require = [&](VkFormatFeatureFlags features, VkFormatFeatureFlags wanted,
                           std::string_view use) {
    if ((features & wanted) != 0) return;
    throw Unsupported("this device cannot {} {}, the format of '{}'", use,
                      buffer.image.value().format->name, buffer.name);
  };
  if (declared.is_buffer) {
    require(offered.bufferFeatures,
            declared.is_storage ? VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT
                                : VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT,
            "make such a texel buffer of");
  } else if (declared.is_storage) {
    require(offered.optimalTilingFeatures, VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT,
            "make a storage image of");
  } else {
    require(offered.optimalTilingFeatures, VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT, "sample");
    if (buffer.image.value().filter == Filter::linear)
      require(offered.optimalTilingFeatures, VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT,
              "filter");
  }
}

void Images::require_one_home(const Buffer& buffer) const {
  if (buffer.role == Role::input || !images_.contains(buffer.name) ||
      !used_as_buffers_.contains(buffer.name))
    return;
  throw Unsupported(
      "'{}' is written, so the shaders must all take it as an image, or all as a buffer",
      buffer.name);
}

void Images::note_use_as_buffer(const std::string& buffer) {
  used_as_buffers_.insert(buffer);
  require_one_home(buffers_[index_of(buffers_, buffer)]);
}

const Images::Held& Images::image_of(const Buffer& buffer, const ImageView& shape) {
  if (const auto known = images_.find(buffer.name); known != images_.end()) {
    const ImageView& first = known->second.shape;
    if (first.dimensions != shape.dimensions || first.is_layered != shape.is_layered)
      throw Unsupported("the shaders take '{}' as two kinds of image", buffer.name);
    return known->second;
  }
  Held held{
      .image = LANEWISE_VK_CREATE(Image, context_.device(), image_info(context_, buffer, shape)),
      .shape = shape};
  held.memory = context_.allocate_for(held.image.get());
  const u32 first_type = shape.is_layered ? VK_IMAGE_VIEW_TYPE_1D_ARRAY : VK_IMAGE_VIEW_TYPE_1D;
  const VkImageViewCreateInfo view{
      .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
      .image = held.image.get(),
      .viewType = static_cast<VkImageViewType>(first_type + shape.dimensions - 1),
      .format = format_of(buffer),
      .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, shape.layers}};
  held.view = LANEWISE_VK_CREATE(ImageView, context_.device(), view);
  const Held& kept = images_[buffer.name] = std::move(held);
  require_one_home(buffer);
  return kept;
}

VkSampler Images::sampler_of(const ImageShape& shape) {
  constexpr std::array kModes{
      VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
      VK_SAMPLER_ADDRESS_MODE_REPEAT, VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT};
  const VkFilter filter = shape.filter == Filter::linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
  const VkSamplerAddressMode mode = kModes.at(static_cast<std::size_t>(shape.address));
  const VkSamplerCreateInfo info{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                 .magFilter = filter,
                                 .minFilter = filter,
                                 .addressModeU = mode,
                                 .addressModeV = mode,
                                 .addressModeW = mode,
                                 .borderColor = shape.format->is_integer()
                                                    ? VK_BORDER_COLOR_INT_TRANSPARENT_BLACK
                                                    : VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK};
  Owned<VkSampler>& sampler = samplers_[&shape];
  if (!sampler) sampler = LANEWISE_VK_CREATE(Sampler, context_.device(), info);
  return sampler.get();
}

VkBufferView Images::texels_of(const Buffer& buffer) {
  const u32 most = context_.adapter().limits.maxTexelBufferElements;
  if (buffer.image.value().texels() > most) {
    throw Unsupported(
        "texel buffer '{}' is over the device's limit of {} texels; use a smaller size",
        buffer.name, most);
  }
  note_use_as_buffer(buffer.name);
  const VkBufferViewCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                    .buffer = memory_of_(buffer.name).buffer(),
                                    .format = format_of(buffer),
                                    .range = buffer.bytes()};
  return texel_views_.emplace_back(LANEWISE_VK_CREATE(BufferView, context_.device(), info)).get();
}

DescriptorInfo Images::describe(const Binding& binding, const Pointer& pointer) {
  const Buffer& buffer = image_argument(binding, pointer, buffers_);
  DescriptorInfo info;
  if (binding.kind != Binding::Kind::image) info.image.sampler = sampler_of(buffer.image.value());
  if (!binding.image) return info;
  const ImageView shape = view_for(*binding.image, binding.name, buffer);
  require_features(buffer, binding);
  if (shape.is_buffer) return {.texels = texels_of(buffer)};
  info.image.imageView = image_of(buffer, shape).view.get();
  info.image.imageLayout = VK_IMAGE_LAYOUT_GENERAL;
  return info;
}

void Images::record_copy(VkCommandBuffer commands, const std::string& name, bool is_upload) const {
  const Held& held = images_.at(name);
  VkBuffer buffer = memory_of_(name).buffer();
  const VkBufferImageCopy all{
      .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, held.shape.layers},
      .imageExtent = extent_of(held.shape)};
  VkImageMemoryBarrier change{
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
      .newLayout = is_upload ? VK_IMAGE_LAYOUT_UNDEFINED : VK_IMAGE_LAYOUT_GENERAL,
      .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
      .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
      .image = held.image.get(),
      .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, held.shape.layers}};
  const auto change_to = [&](VkImageLayout layout) {
    change.oldLayout = std::exchange(change.newLayout, layout);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1, &change);
  };
  if (is_upload) {
    change_to(VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    vkCmdCopyBufferToImage(commands, buffer, change.image, change.newLayout, 1, &all);
  } else {
    change_to(VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    vkCmdCopyImageToBuffer(commands, change.image, change.newLayout, buffer, 1, &all);
  }
  change_to(VK_IMAGE_LAYOUT_GENERAL);
}

void Images::upload() {
  for (const auto& each : images_)
    context_.execute([&](VkCommandBuffer commands) { record_copy(commands, each.first, true); });
}

void Images::download() {
  for (const auto& each : images_)
    context_.execute([&](VkCommandBuffer commands) { record_copy(commands, each.first, false); });
}

void Images::record_restore(VkCommandBuffer commands) const {
  for (const auto& [name, held] : images_) {
    if (!buffers_[index_of(buffers_, name)].changed_in_place()) continue;
    full_barrier(commands);
    record_copy(commands, name, true);
  }
}

}  // namespace lanewise::vulkan
