// Copies, clears and blits of images.

#include <bit>
#include <cstring>

#include "runtime/vulkan/command_buffer.hpp"
#include "runtime/vulkan/entry.hpp"
#include "runtime/vulkan/images.hpp"

namespace lanewise::runtime::icd {
namespace {

// One end of a transfer: rows of texels, in slices or layers, of an image or of a buffer.
struct Box {
  sim::Address first = 0;
  u64 row_pitch = 0;
  u64 slice_pitch = 0;
  u64 row_bytes = 0;
  u64 rows = 0;
  u64 slices = 0;
  // Of an image.
  std::shared_ptr<ImageObject> image;
  std::vector<ImageObject::Part> parts;
  VkImageLayout layout{};

  [[nodiscard]] u64 all_rows() const { return row_bytes == 0 ? 0 : rows * slices; }
  [[nodiscard]] sim::Range row(u64 number) const {
    return {first + number / rows * slice_pitch + number % rows * row_pitch, row_bytes};
  }
};

Box box_in(ImageObject& image, VkImageLayout layout, const VkImageSubresourceLayers& which,
           VkOffset3D offset, VkExtent3D extent) {
  Box box{.image = share(image),
          .parts = image.parts({0, which.mipLevel, 1, which.baseArrayLayer, which.layerCount}),
          .layout = layout};
  const ImageView::Level& level = image.whole.levels[which.mipLevel];
  const std::array<i64, 3> start{offset.x, offset.y, offset.z};
  // In a copy from a 3D image, the depth counts the layers of one that is not.
  const std::array<i64, 3> size{extent.width, extent.height,
                                image.whole.dimensions == 3 ? extent.depth : 1};
  for (std::size_t axis = 0; axis < size.size(); ++axis) {
    if (start.at(axis) >= 0 && start.at(axis) + size.at(axis) <= level.size.at(axis)) continue;
    throw InvalidCall(
        "is given {} x {} x {} texels from ({}, {}, {}) of {}, which has {} x {} x {}", size[0],
        size[1], size[2], start[0], start[1], start[2], image.name_of(box.parts.front()),
        level.size[0], level.size[1], level.size[2]);
  }
  const u64 texel = image.whole.format->bytes;
  box.first = image.bytes(box.parts.front()).address + start[2] * level.slice_pitch() +
              start[1] * level.row_pitch + start[0] * texel;
  box.row_pitch = level.row_pitch;
  box.slice_pitch = level.slice_pitch();
  box.row_bytes = size[0] * texel;
  box.rows = size[1];
  box.slices = size[2] * box.parts.size();
  return box;
}

template <class Region>
Box box_in(const BufferObject& buffer, const Region& region, const Box& texels) {
  Box box{.row_bytes = texels.row_bytes, .rows = texels.rows, .slices = texels.slices};
  box.row_pitch = region.bufferRowLength == 0
                      ? box.row_bytes
                      : u64{region.bufferRowLength} * texels.image->whole.format->bytes;
  box.slice_pitch =
      box.row_pitch * (region.bufferImageHeight == 0 ? box.rows : region.bufferImageHeight);
  const u64 needed = box.all_rows() == 0 ? 0 : box.row(box.all_rows() - 1).address + box.row_bytes;
  if (region.bufferOffset > buffer.size || needed > buffer.size - region.bufferOffset) {
    throw InvalidCall("needs {} bytes from byte {} of a buffer of {} bytes", needed,
                      region.bufferOffset, buffer.size);
  }
  box.first = buffer.part(region.bufferOffset, needed).address;
  return box;
}

// Whether the first unset byte among them is one that nothing has written.
bool has_unwritten_bytes(sim::Range range) {
  const sim::Window window = driver().memory().window_on(range);
  const u64 end = window.begin + window.size;
  window.storage->prepare(window.begin, end);
  const u64 first = window.storage->next_undefined(window.begin, end);
  return first < end && window.storage->stored_at(first) == nullptr;
}

void check_layouts(const Box& box, bool writes) {
  const VkImageLayout own =
      writes ? VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL : VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
  for (const ImageObject::Part part : box.parts) {
    const VkImageLayout real = box.image->state(part).layout;
    if (real == box.layout && (real == own || real == VK_IMAGE_LAYOUT_GENERAL)) continue;
    return driver().report(
        FindingKind::invalid_call,
        fmt::format("{} {} in {}, and {}", writes ? "writes" : "reads", box.image->name_of(part),
                    layout_name(real),
                    real == box.layout ? fmt::format("needs {} or GENERAL", layout_name(own))
                                       : "is told that it is in " + layout_name(box.layout)));
  }
}

// Before its bytes are moved.
void use_box(const Box& box, sim::Touched& touched) {
  if (box.image) check_layouts(box, touched.writes);
  const auto was_discarded = [&](ImageObject::Part part) {
    return box.image->state(part).was_discarded;
  };
  bool may_be_lost = !touched.writes && std::ranges::any_of(box.parts, was_discarded);
  for (u64 number = 0; number < box.all_rows(); ++number) {
    const sim::Range row = box.row(number);
    require_live(row);
    touched.bytes.add(row.address, row.address + row.size);
    if (!may_be_lost || !has_unwritten_bytes(row)) continue;
    may_be_lost = false;
    driver().report(
        FindingKind::uninitialized,
        fmt::format("reads texels of {} that a transition has discarded. Give the barrier the "
                    "image's real oldLayout, in place of UNDEFINED.",
                    box.image->name()));
  }
}

// `move(from, to)` does the work. A clear has nothing to read.
void record_move(CommandBuffer& commands, Stages stage, Box source, Box target,
                 std::function<void(const Box&, const Box&)> move) {
  commands.record([stage, from = std::move(source), to = std::move(target),
                   run = std::move(move)](Queue& queue) {
    std::vector<Use> uses{{{stage, kCopyRead.accesses}, {.writes = false}},
                          {{stage, kCopyWrite.accesses}, {.writes = true}}};
    use_box(from, uses[0].touched);
    use_box(to, uses[1].touched);
    run(from, to);
    queue.touch({std::string(driver().call)}, std::move(uses));
  });
}

void record_rows(CommandBuffer& commands, Box source, Box target) {
  if (source.row_bytes != target.row_bytes || source.all_rows() != target.all_rows())
    throw InvalidCall(
        "copies between images whose texels, or whose counts of layers, differ in size");
  record_move(commands, kCopyRead.stages, std::move(source), std::move(target),
              [](const Box& from, const Box& to) {
                for (u64 row = 0; row < from.all_rows(); ++row)
                  driver().memory().copy(to.row(row).address, from.row(row));
              });
}

template <class Region>
void copy_to_image(CommandBuffer& commands, BufferObject& buffer, ImageObject& image,
                   VkImageLayout layout, u32 count, const Region* regions) {
  for (const Region& region : std::span(regions, count)) {
    const Box texels =
        box_in(image, layout, region.imageSubresource, region.imageOffset, region.imageExtent);
    record_rows(commands, box_in(buffer, region, texels), texels);
  }
}

template <class Region>
void copy_from_image(CommandBuffer& commands, ImageObject& image, VkImageLayout layout,
                     BufferObject& buffer, u32 count, const Region* regions) {
  for (const Region& region : std::span(regions, count)) {
    const Box texels =
        box_in(image, layout, region.imageSubresource, region.imageOffset, region.imageExtent);
    record_rows(commands, texels, box_in(buffer, region, texels));
  }
}

template <class Region>
void copy_image(CommandBuffer& commands, ImageObject& source, VkImageLayout source_layout,
                ImageObject& target, VkImageLayout target_layout, u32 count,
                const Region* regions) {
  for (const Region& region : std::span(regions, count)) {
    record_rows(
        commands,
        box_in(source, source_layout, region.srcSubresource, region.srcOffset, region.extent),
        box_in(target, target_layout, region.dstSubresource, region.dstOffset, region.extent));
  }
}

void copy_to_image2(CommandBuffer& commands, const VkCopyBufferToImageInfo2* info) {
  copy_to_image(commands, get<BufferObject>(info->srcBuffer), get<ImageObject>(info->dstImage),
                info->dstImageLayout, info->regionCount, info->pRegions);
}

void copy_from_image2(CommandBuffer& commands, const VkCopyImageToBufferInfo2* info) {
  copy_from_image(commands, get<ImageObject>(info->srcImage), info->srcImageLayout,
                  get<BufferObject>(info->dstBuffer), info->regionCount, info->pRegions);
}

void copy_image2(CommandBuffer& commands, const VkCopyImageInfo2* info) {
  copy_image(commands, get<ImageObject>(info->srcImage), info->srcImageLayout,
             get<ImageObject>(info->dstImage), info->dstImageLayout, info->regionCount,
             info->pRegions);
}

void clear_image(CommandBuffer& commands, ImageObject& image, VkImageLayout layout,
                 const VkClearColorValue* colour, u32 count,
                 const VkImageSubresourceRange* ranges) {
  const auto fill = [texel = std::bit_cast<Texel>(*colour)](const Box& /*from*/, const Box& to) {
    const TexelFormat& format = *to.image->whole.format;
    Bytes bytes(to.row_bytes);
    for (u64 at = 0; at < bytes.size(); at += format.bytes) encode_texel(format, texel, &bytes[at]);
    for (u64 row = 0; row < to.all_rows(); ++row)
      driver().memory().write(to.row(row).address, bytes);
  };
  for (const VkImageSubresourceRange& range : std::span(ranges, count)) {
    for (const auto [level, layer] : image.parts(range)) {
      const auto [width, height, depth] = image.whole.levels[level].size;
      record_move(commands, kClearWrite.stages, {},
                  box_in(image, layout, {0, level, layer, 1}, {}, {width, height, depth}), fill);
    }
  }
}

// Two corners of a blit, in either order.
struct Corners {
  std::array<i32, 3> first;
  std::array<i32, 3> second;

  explicit Corners(const VkOffset3D* given)
      : first{given[0].x, given[0].y, given[0].z}, second{given[1].x, given[1].y, given[1].z} {}

  [[nodiscard]] i32 least(std::size_t axis) const {
    return std::min(first.at(axis), second.at(axis));
  }
  [[nodiscard]] i64 span(std::size_t axis) const { return i64{second.at(axis)} - first.at(axis); }
  [[nodiscard]] Box in(ImageObject& image, VkImageLayout layout,
                       const VkImageSubresourceLayers& which) const {
    const auto length = [&](std::size_t axis) { return static_cast<u32>(std::abs(span(axis))); };
    return box_in(image, layout, which, {least(0), least(1), least(2)},
                  {length(0), length(1), length(2)});
  }
};

// "Image Copies with Scaling". A texel that is blended from an unset one is unset.
struct Blit {
  Corners source;
  Corners target;
  Filter filter;

  [[nodiscard]] float position(std::size_t axis, u64 step) const {
    const double centre =
        target.least(axis) + static_cast<double>(step) + 0.5 - target.first.at(axis);
    return static_cast<float>(source.first.at(axis) + centre *
                                                          static_cast<double>(source.span(axis)) /
                                                          static_cast<double>(target.span(axis)));
  }

  void operator()(const Box& from, const Box& to) const {
    ImageView view = from.image->whole;
    view.levels = {view.levels[from.parts.front().level]};
    const sim::Window memory = driver().memory().window_on({from.image->address, view.bytes()});
    const TexelFormat& format = *to.image->whole.format;
    const SamplerState sampler = SamplerState::of(filter, AddressMode::clamp, false);
    const u64 depth = to.slices / to.parts.size();
    for (u64 row = 0; row < to.all_rows(); ++row) {
      const u64 slice = row / to.rows;
      for (u64 x = 0; x < to.row_bytes / format.bytes; ++x) {
        const Taps taps = taps_of_sample(
            view, sampler,
            {{position(0, x), position(1, row % to.rows), position(2, slice % depth)},
             view.dimensions,
             static_cast<i32>(from.parts.front().layer + slice / depth)});
        std::array<Texel, Taps::kMost> texels{};
        bool is_set = true;
        for (u32 tap = 0; tap < taps.count; ++tap) {
          const u64 at = memory.begin + taps.offsets.at(tap);
          const u64 size = view.format->bytes;
          texels.at(tap) = decode_texel(*view.format, memory.storage->bytes(at, size).data());
          is_set = is_set && sim::first_nonzero(memory.storage->undefined() + at, size) == size;
        }
        std::array<std::byte, sizeof(Texel)> made{};
        encode_texel(format, blended(*view.format, taps, texels), made.data());
        const sim::Range texel{to.row(row).address + x * format.bytes, format.bytes};
        is_set ? driver().memory().write(texel.address, std::span(made).first(texel.size))
               : driver().memory().unset(texel);
      }
    }
  }
};

template <class Region>
void blit_image(CommandBuffer& commands, ImageObject& source, VkImageLayout source_layout,
                ImageObject& target, VkImageLayout target_layout, u32 count, const Region* regions,
                VkFilter filter) {
  for (const Region& region : std::span(regions, count)) {
    const Blit blit{Corners(region.srcOffsets), Corners(region.dstOffsets),
                    filter == VK_FILTER_NEAREST ? Filter::nearest : Filter::linear};
    record_move(commands, VK_PIPELINE_STAGE_2_BLIT_BIT,
                blit.source.in(source, source_layout, region.srcSubresource),
                blit.target.in(target, target_layout, region.dstSubresource), blit);
  }
}

void blit_image2(CommandBuffer& commands, const VkBlitImageInfo2* info) {
  blit_image(commands, get<ImageObject>(info->srcImage), info->srcImageLayout,
             get<ImageObject>(info->dstImage), info->dstImageLayout, info->regionCount,
             info->pRegions, info->filter);
}

}  // namespace

Entries image_transfer_entries() {
  return {LANEWISE_ENTRY(vkCmdCopyBufferToImage, copy_to_image<VkBufferImageCopy>),
          LANEWISE_ENTRY(vkCmdCopyBufferToImage2, copy_to_image2),
          LANEWISE_ENTRY(vkCmdCopyImageToBuffer, copy_from_image<VkBufferImageCopy>),
          LANEWISE_ENTRY(vkCmdCopyImageToBuffer2, copy_from_image2),
          LANEWISE_ENTRY(vkCmdCopyImage, copy_image<VkImageCopy>),
          LANEWISE_ENTRY(vkCmdCopyImage2, copy_image2),
          LANEWISE_ENTRY(vkCmdClearColorImage, clear_image),
          LANEWISE_ENTRY(vkCmdBlitImage, blit_image<VkImageBlit>),
          LANEWISE_ENTRY(vkCmdBlitImage2, blit_image2)};
}

}  // namespace lanewise::runtime::icd
