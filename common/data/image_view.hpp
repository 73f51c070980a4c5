#pragma once

// Where an image's texels lie among its bytes.

#include <optional>

#include "common/data/texel.hpp"

namespace lanewise {

struct TexelPlace {
  std::array<i64, 3> at{};
  i64 layer = 0;
  i64 level = 0;
};

struct ImageView {
  struct Level {
    u64 offset = 0;
    std::array<u32, 3> size{1, 1, 1};
    u64 row_pitch = 0;

    [[nodiscard]] u64 slice_pitch() const { return row_pitch * size[1]; }
    [[nodiscard]] u64 layer_pitch() const { return slice_pitch() * size[2]; }
  };
  // In a swizzle, beside the four channels.
  static constexpr u8 kZero = 4;
  static constexpr u8 kOne = 5;

  const TexelFormat* format = nullptr;
  u32 dimensions = 2;
  bool is_layered = false;
  bool is_buffer = false;
  u32 layers = 1;
  std::vector<Level> levels;
  std::array<u8, 4> swizzle{0, 1, 2, 3};

  // Level after level, each with all its layers, and with no gaps. `layers` is 0 for none.
  static ImageView dense(const TexelFormat& format, u32 dimensions, std::array<u32, 3> size,
                         u32 layers = 0, u32 level_count = 1);
  static ImageView of_buffer(const TexelFormat& format, u64 texels);
  // Nothing, if the shape has more axes than those.
  static std::optional<ImageView> of_shape(const ImageShape& shape, u32 dimensions,
                                           bool is_layered);

  [[nodiscard]] u64 bytes() const;  // up to the end of the last texel
  // Nothing, for a place outside.
  [[nodiscard]] std::optional<u64> offset_of(const TexelPlace& place) const;
  [[nodiscard]] TexelPlace place_at(u64 offset) const;
  [[nodiscard]] Texel swizzled(const Texel& texel) const;

  // "(3, 1)", with its layer last, and its level if it is not the first.
  [[nodiscard]] std::string name_of(const TexelPlace& place) const;
  // "16 x 8 texels in 2 layers"
  [[nodiscard]] std::string extent_at(i64 level) const;
};

}  // namespace lanewise
