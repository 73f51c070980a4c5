#pragma once

// Between a texel's bytes and the four numbers that a shader or a kernel sees.

#include "common/data/image.hpp"

namespace lanewise {

// Red, green, blue and alpha: the bits of floats, or for an integer format, of integers.
using Texel = std::array<u32, 4>;

// Where in the room that the APIs leave a result is to lie. What is exact stays so.
struct Leeway {
  int side = 0;            // 0 as NVIDIA's GPUs compute; otherwise below (-1) or above (1)
  bool is_utmost = false;  // as far as Vulkan permits, and as no known GPU goes
};

// The channels that the format lacks become 0, and alpha 1.
Texel with_missing_channels(const TexelFormat& format, Texel texel);

Texel decode_texel(const TexelFormat& format, const std::byte* bytes, Leeway leeway = {});
void encode_texel(const TexelFormat& format, const Texel& texel, std::byte* bytes,
                  Leeway leeway = {});

// A filtered value of one channel, no more precise than a GPU need keep it.
float as_filtered(const TexelFormat& format, u32 channel, double value, Leeway leeway);

}  // namespace lanewise
