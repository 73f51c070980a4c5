#include "common/io/image_file.hpp"

#include <algorithm>
#include <bit>

#include "common/data/texel.hpp"
#include "common/error.hpp"
#include "common/io/array_file.hpp"
#include "common/io/files.hpp"
#include "common/io/host_memory.hpp"
#include "common/io/png.hpp"

namespace lanewise {
namespace {

// The format of 8 bits whose bytes mean to a shader what they do in `format`.
const TexelFormat& as_in_png(const TexelFormat& format) {
  return *TexelFormat::named(format.is_integer()                            ? "rgba8ui"
                             : format.numbers == TexelFormat::Numbers::srgb ? "rgba8_srgb"
                                                                            : "rgba8");
}

// Grey stands for all three colours. An image with no alpha is opaque.
std::array<std::byte, 4> as_rgba(std::span<const std::byte> pixel) {
  const bool is_grey = pixel.size() < 3;
  return {pixel[0], pixel[is_grey ? 0 : 1], pixel[is_grey ? 0 : 2],
          pixel.size() % 2 == 0 ? pixel.back() : std::byte{255}};
}

void require_nothing_lost(const std::array<std::byte, 4>& rgba, const TexelFormat& format,
                          u64 pixel, u64 columns) {
  const u32 kept = format.channel_count();
  const bool loses_colour = (kept == 1 && (rgba[0] != rgba[1] || rgba[0] != rgba[2])) ||
                            (kept == 2 && rgba[2] != std::byte{0} && rgba[2] != rgba[0]);
  const bool is_too_large = format.numbers == TexelFormat::Numbers::sint &&
                            format.channels[0].bits == 8 &&
                            *std::max_element(rgba.begin(), rgba.begin() + kept) > std::byte{127};
  if (loses_colour || is_too_large || (kept < 4 && rgba[3] != std::byte{255})) {
    throw InputError("{} cannot hold its pixel ({}, {}); use rgba8, or convert the file",
                     format.name, pixel % columns, pixel / columns);
  }
}

Array texels_of_png(const Array& png, const TexelFormat& format) {
  const std::size_t pixels = png.shape[0] * png.shape[1];
  const std::size_t channels = png.count() / pixels;
  const TexelFormat& stored = as_in_png(format);
  Bytes texels = allocate_bytes(pixels * format.bytes);
  for (std::size_t i = 0; i < pixels; ++i) {
    auto rgba = as_rgba(std::span(*png.data).subspan(i * channels, channels));
    // A PNG file of two channels is one of two channels, though the second is called alpha.
    if (channels == 2 && format.channel_count() == 2) rgba = {rgba[0], rgba[3], {}, std::byte{255}};
    require_nothing_lost(rgba, format, i, png.shape[1]);
    Texel texel = decode_texel(stored, rgba.data());
    if (format.is_wide) texel[1] = 0;
    encode_texel(format, texel, &texels[i * format.bytes]);
  }
  const ImageShape shape{&format, {static_cast<u32>(png.shape[1]), static_cast<u32>(png.shape[0])}};
  return {format.element(), shape.shape(), std::make_shared<Bytes>(std::move(texels))};
}

}  // namespace

Array load_image(const std::filesystem::path& path, const TexelFormat& format) {
  const Bytes file = read_file(path);
  if (!is_png(file)) return load_array(path, format.element());
  try {
    return texels_of_png(decode_png(file), format);
  } catch (const InputError& error) {
    throw InputError("cannot use {}: {}", path.string(), error.what());
  }
}

std::vector<u32> size_of_image(const Array& array, const TexelFormat& format) {
  Shape axes = array.shape;
  if (format.elements() > 1) {
    if (axes.size() < 2 || axes.back() != format.elements()) return {};
    axes.pop_back();
  }
  const auto is_odd = [](std::size_t length) { return length == 0 || length > INT32_MAX; };
  if (axes.size() > 3 || std::ranges::any_of(axes, is_odd)) return {};
  return {axes.rbegin(), axes.rend()};
}

Array picture_of(const ImageShape& shape, std::span<const std::byte> texels) {
  const TexelFormat& format = *shape.format;
  const std::size_t channels = format.is_wide                ? 1
                               : format.channel_count() == 2 ? 3
                                                             : format.channel_count();
  const TexelFormat& stored = as_in_png(format);
  Bytes pixels = allocate_bytes(shape.texels() * channels);
  for (u64 i = 0; i < shape.texels(); ++i) {
    Texel texel = decode_texel(format, &texels[i * format.bytes]);
    for (u32& channel : texel) {
      if (format.numbers == TexelFormat::Numbers::sint && static_cast<i32>(channel) < 0)
        channel = 0;
    }
    std::array<std::byte, 4> rgba{};
    encode_texel(stored, texel, rgba.data());
    std::copy_n(rgba.begin(), channels, &pixels[i * channels]);
  }
  return {ElementType::of<u8>(),
          {shape.texels() / shape.extent(0), shape.extent(0), channels},
          std::make_shared<Bytes>(std::move(pixels))};
}

Array picture_of_differences(const ImageShape& shape, std::span<const std::byte> texels,
                             const std::vector<bool>& wrong) {
  const Array plain = picture_of(shape, texels);
  const std::size_t elements = shape.format->elements();
  Bytes pixels = allocate_bytes(3 * shape.texels());
  for (u64 i = 0; i < shape.texels(); ++i) {
    bool is_wrong = false;
    for (std::size_t e = 0; e < elements; ++e) is_wrong |= wrong[i * elements + e];
    std::fill_n(&pixels[3 * i], 3,
                is_wrong ? std::byte{0} : (*plain.data)[i * plain.shape[2]] >> 2);
    if (is_wrong) pixels[3 * i] = std::byte{255};
  }
  return {
      plain.type, {plain.shape[0], plain.shape[1], 3}, std::make_shared<Bytes>(std::move(pixels))};
}

}  // namespace lanewise
