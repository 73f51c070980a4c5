#include "common/data/filtering.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace lanewise {
namespace {

constexpr i64 kOutside = -1;

// The two texels that a coordinate lies between, and the weight of the second.
struct Neighbours {
  std::array<i64, 2> texels{};
  double weight = 0;
};

double bounded(double position) {
  constexpr double kFarthest = 0x1p31;
  return std::isnan(position) ? 0 : std::clamp(position, -kFarthest, kFarthest);
}

// A GPU places a sample in fixed point: to 8 bits of a texel, or the 4 that Vulkan promises.
double snapped(double position, Leeway leeway) {
  constexpr double kNoError = 1.0 / 16;  // of a step, which a float's own rounding can come to
  const double steps = leeway.is_utmost ? 16 : 256;
  const double exact = bounded(position);
  return std::floor(exact * steps + 0.5 + leeway.side * (0.5 - kNoError)) / steps;
}

i64 addressed(i64 texel, i64 size, AddressMode mode) {
  if (texel >= 0 && texel < size) return texel;
  const auto within = [&](i64 period) { return (texel % period + period) % period; };
  switch (mode) {
    case AddressMode::border: return kOutside;
    case AddressMode::wrap: return within(size);
    case AddressMode::mirror: return std::min(within(2 * size), 2 * size - 1 - within(2 * size));
    case AddressMode::mirror_once: return std::min(texel < 0 ? -1 - texel : texel, size - 1);
    case AddressMode::clamp: break;
  }
  return std::clamp<i64>(texel, 0, size - 1);
}

// On the edge between two texels, a normalized coordinate may be taken for either.
double nearest_position(double position, bool is_normalized, Leeway leeway) {
  if (leeway.side > 0) return snapped(position, leeway);
  const double exact = bounded(position);
  return leeway.side == 0 && is_normalized ? static_cast<float>(exact) : exact;
}

struct Sample {
  const ImageView& view;
  const SamplerState& sampler;
  const SamplePoint& point;
  Leeway leeway;

  [[nodiscard]] Neighbours along(u32 axis, i64 level, Filter filter) const {
    if (axis >= std::min(view.dimensions, point.dimensions)) return {};
    const i64 size = view.levels[level].size[axis];
    // NVIDIA's GPUs cut off a normalized coordinate's last bits, so that 1/7 is short of texel 1
    // of 7.
    const bool is_cut = sampler.is_normalized && filter == Filter::nearest && leeway.side < 0;
    const double at = is_cut ? std::floor(point.at[axis] * 0x1p22) * 0x1p-22 : point.at[axis];
    const double scaled = at * (sampler.is_normalized ? static_cast<double>(size) : 1);
    const double position = filter == Filter::linear
                                ? snapped(scaled - 0.5, leeway)
                                : nearest_position(scaled, sampler.is_normalized, leeway);
    const double whole = std::floor(position);
    const i64 first = static_cast<i64>(whole) + point.offset[axis];
    const AddressMode mode = sampler.address[axis];
    if (filter == Filter::nearest) return {{addressed(first, size, mode)}};
    return {{addressed(first, size, mode), addressed(first + 1, size, mode)}, position - whole};
  }

  [[nodiscard]] u64 offset_of(const std::array<i64, 3>& at, i64 level) const {
    const i64 layer = std::clamp<i64>(point.layer, 0, i64{view.layers} - 1);
    return view.offset_of({at, layer, level}).value_or(Taps::kBorder);
  }

  void add_level(i64 level, Filter filter, double share, Taps& taps) const {
    const std::array axes{along(0, level, filter), along(1, level, filter),
                          along(2, level, filter)};
    if (axes[0].weight == 0 && axes[1].weight == 0 && axes[2].weight == 0 && share != 0) {
      return taps.add(offset_of({axes[0].texels[0], axes[1].texels[0], axes[2].texels[0]}, level),
                      static_cast<float>(share));
    }
    // In a plane, NVIDIA's GPUs keep the product of two weights to 8 bits too, and the four add
    // to 1.
    const double product = axes[0].weight * axes[1].weight;
    const double error = view.dimensions == 2 ? std::floor(product * 256 + 0.5) / 256 - product : 0;
    for (u32 corner = 0; corner < (filter == Filter::linear ? 1U << view.dimensions : 1);
         ++corner) {
      double weight = share;
      std::array<i64, 3> at{};
      for (u32 axis = 0; axis < axes.size(); ++axis) {
        const u32 side = corner >> axis & 1;
        weight *= side == 1 ? axes[axis].weight : 1 - axes[axis].weight;
        at[axis] = axes[axis].texels[side];
      }
      weight += share * (corner == 0 || corner == 3 ? error : -error);
      if (weight != 0) taps.add(offset_of(at, level), static_cast<float>(weight));
    }
  }
};

}  // namespace

Taps taps_of_sample(const ImageView& view, const SamplerState& sampler, const SamplePoint& point,
                    Leeway leeway) {
  const Sample sample{view, sampler, point, leeway};
  Taps taps;
  if (view.levels.size() == 1 && sampler.magnify == sampler.minify) {
    sample.add_level(0, sampler.magnify, 1, taps);
    return taps;
  }
  const double lod = std::fmin(std::fmax(double{point.lod} + sampler.lod_bias, sampler.least_lod),
                               sampler.most_lod);
  const Filter filter = lod <= 0 ? sampler.magnify : sampler.minify;
  const double level =
      snapped(std::clamp(lod, 0.0, static_cast<double>(view.levels.size() - 1)), leeway);
  if (sampler.between_levels == Filter::nearest) {
    sample.add_level(static_cast<i64>(std::ceil(level + 0.5)) - 1, filter, 1, taps);
    return taps;
  }
  const auto finer = static_cast<i64>(level);
  const double share = level - static_cast<double>(finer);
  sample.add_level(finer, filter, 1 - share, taps);
  if (share != 0) sample.add_level(finer + 1, filter, share, taps);
  return taps;
}

Taps taps_of_gather(const ImageView& view, const SamplerState& sampler, const SamplePoint& point,
                    Leeway leeway) {
  const Sample sample{view, sampler, point, leeway};
  const auto x = sample.along(0, 0, Filter::linear).texels;
  const auto y = sample.along(1, 0, Filter::linear).texels;
  Taps taps;
  for (const auto& [i, j] : {std::pair(0, 1), {1, 1}, {1, 0}, {0, 0}})
    taps.add(sample.offset_of({x.at(i), y.at(j), 0}, 0), 1);
  return taps;
}

float lod_of_gradients(const ImageView& view, const std::array<float, 3>& along_x,
                       const std::array<float, 3>& along_y) {
  const auto length = [&](const std::array<float, 3>& gradient) {
    const std::array<u32, 3>& size = view.levels[0].size;
    return std::hypot(double{gradient[0]} * size[0], double{gradient[1]} * size[1],
                      double{gradient[2]} * size[2]);
  };
  return static_cast<float>(std::log2(std::max(length(along_x), length(along_y))));
}

Texel blended(const TexelFormat& format, const Taps& taps, std::span<const Texel> texels,
              Leeway leeway) {
  if (taps.count == 1 || format.is_integer()) return texels[0];
  Texel result{};
  for (u32 c = 0; c < result.size(); ++c) {
    double sum = 0;
    for (u32 tap = 0; tap < taps.count; ++tap)
      sum += double{taps.weights[tap]} * std::bit_cast<float>(texels[tap][c]);
    result[c] = std::bit_cast<u32>(as_filtered(format, c, sum, leeway));
  }
  return result;
}

}  // namespace lanewise
