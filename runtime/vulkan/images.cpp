#include "runtime/vulkan/images.hpp"

#include <bit>

#include "runtime/vulkan/device.hpp"
#include "runtime/vulkan/entry.hpp"

namespace lanewise::runtime::icd {
namespace {

ImageView texels_for(const VkImageCreateInfo& info) {
  if (info.samples != VK_SAMPLE_COUNT_1_BIT)
    throw Unsupported("multisampled images are not simulated");
  const std::array size{info.extent.width, info.extent.height, info.extent.depth};
  const VkImageFormatProperties most = image_limits(info.imageType);
  if (std::ranges::min(size) == 0 || size[0] > most.maxExtent.width ||
      size[1] > most.maxExtent.height || size[2] > most.maxExtent.depth ||
      info.arrayLayers - 1 >= most.maxArrayLayers ||
      info.mipLevels - 1 >= static_cast<u32>(std::bit_width(std::ranges::max(size)))) {
    throw InvalidCall(
        "asks for {} x {} x {} texels in {} layers and {} levels, which no such image can have",
        size[0], size[1], size[2], info.arrayLayers, info.mipLevels);
  }
  return ImageView::dense(texel_format(info.format), info.imageType + 1, size, info.arrayLayers,
                          info.mipLevels);
}

void create_image(const VkImageCreateInfo* info, VkImage* handle) {
  static u64 images = 0;
  ImageView whole = texels_for(*info);
  auto& image = create<ImageObject>(handle);
  image.number = ++images;
  image.whole = std::move(whole);
  image.states.assign(std::size_t{info->mipLevels} * info->arrayLayers, {info->initialLayout});
}

void get_image_needs(ImageObject& image, VkMemoryRequirements* needs) {
  *needs = memory_needs(image.whole.bytes());
}

void get_image_needs2(const VkImageMemoryRequirementsInfo2* info, VkMemoryRequirements2* needs) {
  answer_needs(get<ImageObject>(info->image).whole.bytes(), needs);
}

void get_image_needs_ahead(const VkDeviceImageMemoryRequirements* info,
                           VkMemoryRequirements2* needs) {
  answer_needs(texels_for(*info->pCreateInfo).bytes(), needs);
}

void bind_image(ImageObject& image, DeviceMemory& memory, u64 offset) {
  const u64 all = memory.range.size;
  if (offset > all || image.whole.bytes() > all - offset) {
    throw InvalidCall("puts an image of {} bytes at byte {} of an allocation of {}",
                      image.whole.bytes(), offset, all);
  }
  image.address = memory.range.address + offset;
}

void bind_images(u32 count, const VkBindImageMemoryInfo* infos) {
  for (const VkBindImageMemoryInfo& info : std::span(infos, count))
    bind_image(get<ImageObject>(info.image), get<DeviceMemory>(info.memory), info.memoryOffset);
}

void get_part_layout(ImageObject& image, const VkImageSubresource* which,
                     VkSubresourceLayout* layout) {
  const auto [number, layer] = image.parts({0, which->mipLevel, 1, which->arrayLayer, 1}).front();
  const ImageView::Level& level = image.whole.levels[number];
  *layout = {level.offset + layer * level.layer_pitch(), level.layer_pitch(), level.row_pitch,
             level.layer_pitch(), level.slice_pitch()};
}

std::array<u8, 4> swizzle_of(const VkComponentMapping& mapping) {
  const auto source = [](VkComponentSwizzle given, u8 own) -> u8 {
    if (given == VK_COMPONENT_SWIZZLE_ZERO) return ImageView::kZero;
    if (given == VK_COMPONENT_SWIZZLE_ONE) return ImageView::kOne;
    return given == VK_COMPONENT_SWIZZLE_IDENTITY
               ? own
               : static_cast<u8>((given - VK_COMPONENT_SWIZZLE_R) % 4);
  };
  return {source(mapping.r, 0), source(mapping.g, 1), source(mapping.b, 2), source(mapping.a, 3)};
}

void create_image_view(const VkImageViewCreateInfo* info, VkImageView* handle) {
  auto& image = get<ImageObject>(info->image);
  const TexelFormat& format = texel_format(info->format);
  if (format.bytes != image.whole.format->bytes)
    throw InvalidCall("views {} as {}, whose texels have another size", image.whole.format->name,
                      format.name);
  if ((info->viewType == VK_IMAGE_VIEW_TYPE_3D) != (image.whole.dimensions == 3))
    throw Unsupported("a 2D view of a 3D image is not simulated");
  std::vector<ImageObject::Part> parts = image.parts(info->subresourceRange);
  ImageView view = image.whole;
  view.format = &format;
  view.swizzle = swizzle_of(info->components);
  view.is_layered = info->viewType > VK_IMAGE_VIEW_TYPE_3D;
  view.layers = parts.back().layer - parts.front().layer + 1;
  view.levels.assign(image.whole.levels.begin() + parts.front().level,
                     image.whole.levels.begin() + parts.back().level + 1);
  for (ImageView::Level& level : view.levels)
    level.offset += parts.front().layer * level.layer_pitch();
  auto& made = create<ImageViewObject>(handle);
  made.image = share(image);
  made.parts = std::move(parts);
  made.view = std::move(view);
}

void create_buffer_view(const VkBufferViewCreateInfo* info, VkBufferView* handle) {
  const TexelFormat& format = texel_format(info->format);
  const sim::Range range = get<BufferObject>(info->buffer).part(info->offset, info->range);
  auto& made = create<BufferViewObject>(handle);
  made.range = range;
  made.view = ImageView::of_buffer(format, range.size / format.bytes);
}

void create_sampler(const VkSamplerCreateInfo* info, VkSampler* handle) {
  constexpr std::array kModes{AddressMode::wrap, AddressMode::mirror, AddressMode::clamp,
                              AddressMode::border, AddressMode::mirror_once};
  if (info->borderColor > VK_BORDER_COLOR_INT_OPAQUE_WHITE)
    throw Unsupported("a border colour of the program's own is not simulated");
  // The colours are transparent black, opaque black and white, each in floats and then in integers.
  const u32 one = info->borderColor % 2 == 0 ? std::bit_cast<u32>(1.0F) : 1;
  const u32 colour = info->borderColor / 2 == 2 ? one : 0;
  const SamplerState state{
      .magnify = info->magFilter == VK_FILTER_NEAREST ? Filter::nearest : Filter::linear,
      .minify = info->minFilter == VK_FILTER_NEAREST ? Filter::nearest : Filter::linear,
      .between_levels =
          info->mipmapMode == VK_SAMPLER_MIPMAP_MODE_NEAREST ? Filter::nearest : Filter::linear,
      .address = {kModes.at(info->addressModeU), kModes.at(info->addressModeV),
                  kModes.at(info->addressModeW)},
      .is_normalized = info->unnormalizedCoordinates == VK_FALSE,
      .border = {colour, colour, colour, info->borderColor / 2 == 0 ? 0 : one},
      .lod_bias = info->mipLodBias,
      .least_lod = info->minLod,
      .most_lod = info->maxLod};
  create<SamplerObject>(handle).state = state;
}

}  // namespace

const TexelFormat& texel_format(VkFormat format) {
  const TexelFormat* const known = TexelFormat::of_vulkan(format);
  if (known == nullptr) {
    throw Unsupported("VkFormat {} is not simulated, as no compressed, planar or depth format is",
                      static_cast<u32>(format));
  }
  return *known;
}

std::string layout_name(VkImageLayout layout) {
  switch (layout) {
    case VK_IMAGE_LAYOUT_UNDEFINED: return "UNDEFINED";
    case VK_IMAGE_LAYOUT_GENERAL: return "GENERAL";
    case VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL: return "COLOR_ATTACHMENT_OPTIMAL";
    case VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL: return "SHADER_READ_ONLY_OPTIMAL";
    case VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL: return "TRANSFER_SRC_OPTIMAL";
    case VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL: return "TRANSFER_DST_OPTIMAL";
    case VK_IMAGE_LAYOUT_PREINITIALIZED: return "PREINITIALIZED";
    case VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL: return "READ_ONLY_OPTIMAL";
    default: return fmt::format("layout {}", static_cast<u32>(layout));
  }
}

std::vector<ImageObject::Part> ImageObject::parts(const VkImageSubresourceRange& range) const {
  const auto end_of = [](u32 first, u32 count, u64 all, const char* what) {
    const u64 end = count == VK_REMAINING_MIP_LEVELS ? all : u64{first} + count;
    if (first >= end || end > all)
      throw InvalidCall("names {} {} to {} of an image that has {}", what, first, end - 1, all);
    return end;
  };
  const u64 levels = end_of(range.baseMipLevel, range.levelCount, whole.levels.size(), "levels");
  const u64 layers = end_of(range.baseArrayLayer, range.layerCount, whole.layers, "layers");
  std::vector<Part> all;
  for (u32 level = range.baseMipLevel; level < levels; ++level) {
    for (u32 layer = range.baseArrayLayer; layer < layers; ++layer) all.push_back({level, layer});
  }
  return all;
}

sim::Range ImageObject::bytes(Part part) const {
  if (address == 0) throw InvalidCall("is given {}, which has no memory bound to it", name());
  const ImageView::Level& level = whole.levels[part.level];
  return {address + level.offset + part.layer * level.layer_pitch(), level.layer_pitch()};
}

std::string ImageObject::name() const {
  return debug_name.empty() ? fmt::format("image {}", number) : fmt::format("`{}`", debug_name);
}

std::string ImageObject::name_of(Part part) const {
  return (whole.levels.size() > 1 ? fmt::format("level {} of ", part.level) : "") +
         (whole.layers > 1 ? fmt::format("layer {} of ", part.layer) : "") + name();
}

sim::ByteSet Transition::run() const {
  sim::ByteSet rewritten;
  for (const ImageObject::Part part : parts) {
    ImageObject::State& state = image->state(part);
    if (changes_owner && state.layout == to) continue;
    if (from != VK_IMAGE_LAYOUT_UNDEFINED && from != state.layout) {
      driver().report(FindingKind::invalid_call,
                      fmt::format("takes {} from {}, and it is in {}", image->name_of(part),
                                  layout_name(from), layout_name(state.layout)));
    }
    const sim::Range range = image->bytes(part);
    require_live(range);
    const Interval bytes{range.address, range.address + range.size};
    // The host's later stores would not be seen, so memory that it can map stays set.
    if (from == VK_IMAGE_LAYOUT_UNDEFINED && !driver().mapped.overlaps(bytes)) {
      state.was_discarded = state.layout != VK_IMAGE_LAYOUT_UNDEFINED;
      driver().memory().unset(range);
    }
    state.layout = to;
    rewritten.add(bytes.first, bytes.second);
  }
  return rewritten;
}

Entries image_entries() {
  return {LANEWISE_ENTRY(vkCreateImage, create_image),
          LANEWISE_ENTRY(vkDestroyImage, destroy),
          LANEWISE_ENTRY(vkGetImageMemoryRequirements, get_image_needs),
          LANEWISE_ENTRY(vkGetImageMemoryRequirements2, get_image_needs2),
          LANEWISE_ENTRY(vkGetDeviceImageMemoryRequirements, get_image_needs_ahead),
          LANEWISE_ENTRY(vkBindImageMemory, bind_image),
          LANEWISE_ENTRY(vkBindImageMemory2, bind_images),
          LANEWISE_ENTRY(vkGetImageSubresourceLayout, get_part_layout),
          LANEWISE_ENTRY(vkCreateImageView, create_image_view),
          LANEWISE_ENTRY(vkDestroyImageView, destroy),
          LANEWISE_ENTRY(vkCreateBufferView, create_buffer_view),
          LANEWISE_ENTRY(vkDestroyBufferView, destroy),
          LANEWISE_ENTRY(vkCreateSampler, create_sampler),
          LANEWISE_ENTRY(vkDestroySampler, destroy)};
}

}  // namespace lanewise::runtime::icd
