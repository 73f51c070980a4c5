// What the device says that it can do with each format.

#include <bit>

#include "common/data/image.hpp"
#include "runtime/vulkan/device.hpp"
#include "runtime/vulkan/entry.hpp"

namespace lanewise::runtime::icd {
namespace {

VkFormatProperties features_of(VkFormat number) {
  using Numbers = TexelFormat::Numbers;
  const TexelFormat* const format = TexelFormat::of_vulkan(number);
  if (format == nullptr) return {};
  VkFormatFeatureFlags buffer =
      format->numbers == Numbers::srgb ? 0 : VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT;
  if (!std::has_single_bit(format->bytes)) return {0, 0, buffer};
  VkFormatFeatureFlags image = VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT |
                               VK_FORMAT_FEATURE_TRANSFER_SRC_BIT |
                               VK_FORMAT_FEATURE_TRANSFER_DST_BIT | VK_FORMAT_FEATURE_BLIT_SRC_BIT |
                               VK_FORMAT_FEATURE_BLIT_DST_BIT;
  if (!format->is_integer()) image |= VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT;
  // Programs that only compute still ask for it. A draw fails by name.
  if (format->numbers != Numbers::shared_exponent) image |= VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT;
  if (format->numbers != Numbers::srgb && format->numbers != Numbers::shared_exponent) {
    image |= VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT;
    buffer |= VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT;
  }
  if (format->channels[0].bits == 32 && format->elements() == 1) {
    image |= VK_FORMAT_FEATURE_STORAGE_IMAGE_ATOMIC_BIT;
    buffer |= VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_ATOMIC_BIT;
  }
  return {image, image, buffer};
}

void get_format(VkFormat format, VkFormatProperties* properties) {
  *properties = features_of(format);
}

void get_format2(VkFormat format, VkFormatProperties2* properties) {
  const VkFormatProperties features = properties->formatProperties = features_of(format);
  auto* wide =
      chained_output<VkFormatProperties3>(properties->pNext, VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3);
  if (wide == nullptr) return;
  const bool is_storage =
      (features.optimalTilingFeatures & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT) != 0;
  const VkFormatFeatureFlags2 more = is_storage
                                         ? VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT |
                                               VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT
                                         : 0;
  *wide = {wide->sType, wide->pNext, features.linearTilingFeatures | more,
           features.optimalTilingFeatures | more, features.bufferFeatures | more};
}

VkResult get_image_format(VkFormat format, VkImageType type, VkImageTiling /*tiling*/,
                          VkImageUsageFlags usage, VkImageCreateFlags /*flags*/,
                          VkImageFormatProperties* properties) {
  const VkFormatFeatureFlags features = features_of(format).optimalTilingFeatures;
  VkImageUsageFlags offered = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                              VK_IMAGE_USAGE_SAMPLED_BIT;
  if ((features & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT) != 0) offered |= VK_IMAGE_USAGE_STORAGE_BIT;
  if ((features & VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT) != 0)
    offered |= VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
  *properties = {};
  if (features == 0 || (usage & ~offered) != 0) return VK_ERROR_FORMAT_NOT_SUPPORTED;
  *properties = image_limits(type);
  return VK_SUCCESS;
}

VkResult get_image_format2(const VkPhysicalDeviceImageFormatInfo2* info,
                           VkImageFormatProperties2* properties) {
  const auto* shared = chained<VkPhysicalDeviceExternalImageFormatInfo>(
      info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_IMAGE_FORMAT_INFO);
  return get_image_format(
      shared != nullptr && shared->handleType != 0 ? VK_FORMAT_UNDEFINED : info->format, info->type,
      info->tiling, info->usage, info->flags, &properties->imageFormatProperties);
}

}  // namespace

VkImageFormatProperties image_limits(VkImageType type) {
  const VkPhysicalDeviceLimits& limits = device_properties().v10.limits;
  const bool is_3d = type == VK_IMAGE_TYPE_3D;
  const u32 side = is_3d ? limits.maxImageDimension3D : limits.maxImageDimension2D;
  return {{side, type == VK_IMAGE_TYPE_1D ? 1 : side, is_3d ? side : 1},
          static_cast<u32>(std::bit_width(side)),
          is_3d ? 1 : limits.maxImageArrayLayers,
          VK_SAMPLE_COUNT_1_BIT,
          device_properties().v11.maxMemoryAllocationSize};
}

Entries format_entries() {
  return {LANEWISE_ENTRY(vkGetPhysicalDeviceFormatProperties, get_format),
          LANEWISE_ENTRY(vkGetPhysicalDeviceFormatProperties2, get_format2),
          LANEWISE_ENTRY(vkGetPhysicalDeviceImageFormatProperties, get_image_format),
          LANEWISE_ENTRY(vkGetPhysicalDeviceImageFormatProperties2, get_image_format2)};
}

}  // namespace lanewise::runtime::icd
