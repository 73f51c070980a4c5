#include "common/data/image_view.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "common/text.hpp"

namespace lanewise {

ImageView ImageView::dense(const TexelFormat& format, u32 dimensions, std::array<u32, 3> size,
                           u32 layers, u32 level_count) {
  ImageView view{.format = &format,
                 .dimensions = dimensions,
                 .is_layered = layers != 0,
                 .layers = std::max(layers, 1U)};
  for (u64 offset = 0; view.levels.size() < level_count;) {
    view.levels.push_back({offset, size, u64{size[0]} * format.bytes});
    offset += view.levels.back().layer_pitch() * view.layers;
    for (u32& length : size) length = std::max(length / 2, 1U);
  }
  return view;
}

ImageView ImageView::of_buffer(const TexelFormat& format, u64 texels) {
  ImageView view = dense(format, 1, {static_cast<u32>(std::min<u64>(texels, ~u32{0})), 1, 1});
  view.is_buffer = true;
  return view;
}

std::optional<ImageView> ImageView::of_shape(const ImageShape& shape, u32 dimensions,
                                             bool is_layered) {
  std::array<u32, 3> size{1, 1, 1};
  for (u32 axis = 0; axis < size.size(); ++axis) {
    if (axis < dimensions) size.at(axis) = shape.extent(axis);
    if (axis >= dimensions + (is_layered ? 1 : 0) && shape.extent(axis) != 1) return std::nullopt;
  }
  return dense(*shape.format, dimensions, size, is_layered ? shape.extent(dimensions) : 0);
}

u64 ImageView::bytes() const {
  const Level& last = levels.back();
  return last.offset + last.layer_pitch() * layers - last.row_pitch +
         u64{last.size[0]} * format->bytes;
}

std::optional<u64> ImageView::offset_of(const TexelPlace& place) const {
  if (static_cast<u64>(place.level) >= levels.size() || static_cast<u64>(place.layer) >= layers)
    return std::nullopt;
  const Level& level = levels[place.level];
  const auto x = static_cast<u64>(place.at[0]);
  const auto y = static_cast<u64>(place.at[1]);
  const auto z = static_cast<u64>(place.at[2]);
  if (x >= level.size[0] || y >= level.size[1] || z >= level.size[2]) return std::nullopt;
  return level.offset + ((place.layer * level.size[2] + z) * level.size[1] + y) * level.row_pitch +
         x * format->bytes;
}

TexelPlace ImageView::place_at(u64 offset) const {
  const auto level =
      std::ranges::upper_bound(levels.begin() + 1, levels.end(), offset, {}, &Level::offset) - 1;
  const u64 pitch = std::max<u64>(level->row_pitch, 1);
  const auto row = static_cast<i64>((offset - level->offset) / pitch);
  return {{static_cast<i64>((offset - level->offset) % pitch / format->bytes), row % level->size[1],
           row / level->size[1] % level->size[2]},
          row / level->size[1] / level->size[2],
          level - levels.begin()};
}

Texel ImageView::swizzled(const Texel& texel) const {
  const std::array<u32, 6> sources{texel[0], texel[1],
                                   texel[2], texel[3],
                                   0,        format->is_integer() ? 1 : std::bit_cast<u32>(1.0F)};
  return {sources[swizzle[0]], sources[swizzle[1]], sources[swizzle[2]], sources[swizzle[3]]};
}

std::string ImageView::name_of(const TexelPlace& place) const {
  std::vector<i64> coordinates(place.at.begin(), place.at.begin() + dimensions);
  if (is_layered) coordinates.push_back(place.layer);
  return fmt::format("({}){}", fmt::join(coordinates, ", "),
                     place.level == 0 ? "" : fmt::format(" at level {}", place.level));
}

std::string ImageView::extent_at(i64 level) const {
  if (static_cast<u64>(level) >= levels.size()) return plural(levels.size(), "level");
  const std::array<u32, 3>& size = levels[level].size;
  return fmt::format("{} texels{}{}", fmt::join(std::span(size).first(dimensions), " x "),
                     is_layered ? " in " + plural(layers, "layer") : "",
                     level == 0 ? "" : " there");
}

}  // namespace lanewise
