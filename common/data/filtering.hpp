#pragma once

// The one sampler, for shaders, kernels and blits: which texels a sample reads, and their weights.
// It follows "Image Operations" in Vulkan's specification and "Texture Fetching" in CUDA's guide.

#include "common/data/image_view.hpp"

namespace lanewise {

struct SamplerState {
  Filter magnify = Filter::nearest;
  Filter minify = Filter::nearest;
  Filter between_levels = Filter::nearest;
  std::array<AddressMode, 3> address{};
  bool is_normalized = true;  // If not, coordinates count texels.
  Texel border{};
  float lod_bias = 0;
  float least_lod = 0;
  float most_lod = 0;

  static SamplerState of(Filter filter, AddressMode mode, bool is_normalized) {
    return {filter, filter, Filter::nearest, {mode, mode, mode}, is_normalized};
  }
};

struct SamplePoint {
  std::array<float, 3> at{};
  u32 dimensions = 2;
  i32 layer = 0;
  float lod = 0;
  std::array<i32, 3> offset{};  // in texels
};

// None has a weight of 0, so a sample at a texel's centre reads that one alone.
struct Taps {
  static constexpr u64 kBorder = ~u64{0};  // in place of an offset
  static constexpr u32 kMost = 16;

  u32 count = 0;
  std::array<u64, kMost> offsets;
  std::array<float, kMost> weights;

  void add(u64 offset, float weight) {
    offsets[count] = offset;
    weights[count++] = weight;
  }
};

Taps taps_of_sample(const ImageView& view, const SamplerState& sampler, const SamplePoint& point,
                    Leeway leeway = {});
// The four that linear filtering would blend, in the order of textureGather.
Taps taps_of_gather(const ImageView& view, const SamplerState& sampler, const SamplePoint& point,
                    Leeway leeway = {});

// The level of detail at which a step along either gradient is one texel.
float lod_of_gradients(const ImageView& view, const std::array<float, 3>& along_x,
                       const std::array<float, 3>& along_y);

// `texels` has one for each tap.
Texel blended(const TexelFormat& format, const Taps& taps, std::span<const Texel> texels,
              Leeway leeway = {});

}  // namespace lanewise
