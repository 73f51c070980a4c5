#include <bit>
#include <cmath>

#include "course/exercises/catalog.hpp"

namespace lanewise::exercises::texture {
namespace {

constexpr u32 kTile = 16;
constexpr u32 kChannels = 4;
constexpr i64 kMaxSide = 8192;

void build(PlanBuilder& plan, Filter filter) {
  const u32 texels = plan.number("texels");
  const u32 side = plan.number("side");
  const float step = 1.0F / static_cast<float>(std::max(side, 1U));
  const auto picture =
      plan.input<u8>("picture", std::size_t{texels} * texels * kChannels, random_integers(0, 255));
  // To wrap, a kernel needs coordinates from 0 to 1, so both sides sample at the very same floats.
  Buffer& image = plan.buffer("picture");
  image.image = {TexelFormat::named("rgba8"), {texels, texels}, filter, AddressMode::wrap};
  image.shape = image.image->shape();

  const auto enlarged = plan.output<float>("enlarged", std::size_t{side} * side * kChannels);
  const auto position = [&](std::size_t pixel) {
    return double{(static_cast<float>(pixel) + 0.5F) * step} * texels - 0.5 + texels;
  };
  parallel_for(enlarged.size(), [&](std::size_t i) {
    const double u = position(i / kChannels % side);
    const double v = position(i / kChannels / side);
    const auto along_row = [&](double y) {
      const auto at = [&](double x) -> double {
        return picture[(static_cast<u64>(y) % texels * texels + static_cast<u64>(x) % texels) *
                           kChannels +
                       i % kChannels];
      };
      return std::lerp(at(u), at(u + 1), u - std::floor(u));
    };
    enlarged[i] =
        static_cast<float>(std::lerp(along_row(v), along_row(v + 1), v - std::floor(v)) / 255);
  });
  Buffer& output = plan.buffer("enlarged");
  output.shape = {side, side, kChannels};
  output.rule = filter == Filter::linear
                    ? Rule{WithinTolerance{0, 0x1p-6},
                           "a texture unit's weights have 8 bits, and its result may have no more"}
                    : Rule{WithinTolerance{0, 0x1p-21 * (texels + 1)},
                           "a position is a float, and the blends may be fused"};

  const u64 blocks = blocks_for(side, kTile);
  plan.launch({"texture", filter == Filter::linear ? "hardware" : "by_hand"}, {blocks, blocks},
              {kTile, kTile}, {"picture", "enlarged", side, texels, step});
  plan.moves_bytes(picture.size_bytes() + enlarged.size_bytes());
}

Facts facts(const Observation& seen) {
  const auto buffers = seen.sides.front().buffers;
  const auto exact = view_as<float>(*buffers[index_of(buffers, "enlarged")].expected);
  const auto first = seen.sides.front().output<float>("enlarged");
  const auto last = seen.sides.back().output<float>("enlarged");
  double worst = 0;
  u64 unlike = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    worst =
        std::max<double>({worst, std::fabs(first[i] - exact[i]), std::fabs(last[i] - exact[i])});
    unlike += std::bit_cast<u32>(first[i]) != std::bit_cast<u32>(last[i]) ? 1 : 0;
  }
  Facts found{fact("worst_error_in_millionths", static_cast<u64>(std::ceil(worst * 1e6)))};
  if (seen.sides.size() == 2) found.push_back(fact("values_whose_bits_differ", unlike));
  return found;
}

Variant variant(std::string name, std::string summary, Filter filter) {
  return {.name = std::move(name),
          .summary = std::move(summary),
          .params = {size_param("side", {.gpu = 3000, .cpu = 300}, kMaxSide),
                     device_param("texels", {.gpu = 1024, .cpu = 128}, 1, kMaxSide)},
          .plan = [=](PlanBuilder& plan) { build(plan, filter); },
          .facts = facts,
          .edges = {{{"side", 0}, {"texels", 1}},
                    {{"side", 17}, {"texels", 1}},
                    {{"side", 33}, {"texels", 7}},
                    {{"side", 15}, {"texels", 64}}}};
}

}  // namespace

Exercise exercise() {
  Exercise made{"texture",
                "A texture against a sampled image, with linear filtering",
                {variant("hardware", "The texture unit blends four texels", Filter::linear),
                 variant("by-hand", "Four samples, blended in floats", Filter::nearest)}};
  made.variants.back().compared_with = {TimeComparison::Kind::slowdown, "hardware"};
  made.runs_by_default = false;
  return made;
}

}  // namespace lanewise::exercises::texture
