#include <numeric>

#include "course/exercises/catalog.hpp"
#include "course/exercises/masks.hpp"

namespace lanewise::exercises::ballot {
namespace {

constexpr u32 kBlock = 256;

void build(PlanBuilder& plan, u32 (*generate)(Draw)) {
  const u32 n = plan.number("n");
  const u32 width = plan.width();
  const std::size_t warps = ceil_div(n, width);
  const auto x = plan.input<u32>("x", n, generate);
  const auto masks = plan.output<u32>("masks", warps * mask_words(width));
  const auto counts = plan.output<u32>("counts", warps);
  parallel_for(warps, [&](std::size_t warp) {
    for (std::size_t lane = 0; lane < width && warp * width + lane < n; ++lane) {
      if (x[warp * width + lane] % 2 == 0) continue;
      set_lane(masks.subspan(warp * mask_words(width)), lane);
      ++counts[warp];
    }
  });
  plan.buffer("masks").width_dependent = true;
  plan.buffer("counts").width_dependent = true;
  plan.launch({"ballot", "vote_odd"}, {blocks_for(n, kBlock)}, {kBlock},
              {"x", "masks", "counts", n});
  plan.moves_bytes(x.size_bytes() + masks.size_bytes() + counts.size_bytes());
}

Facts facts(const Observation& seen) {
  const auto counts = seen.output<u32>("counts");
  if (counts.empty()) return {fact("total", 0)};
  return {fact("first_mask", format_mask(seen.output<u32>("masks"), seen.device.subgroup_size)),
          fact("first_count", counts[0]),
          fact("total", std::accumulate(counts.begin(), counts.end(), u64{0}))};
}

Picture picture(const Observation& seen) {
  constexpr std::size_t kWarpsDrawn = 4;
  const u32 width = seen.device.subgroup_size;
  const auto counts = seen.output<u32>("counts");
  Picture lines{
      "X is a lane whose element is odd. Lane 0 is at the left, and is the mask's lowest bit."};
  for (std::size_t warp = 0; warp < std::min(counts.size(), kWarpsDrawn); ++warp) {
    const auto mask = seen.output<u32>("masks").subspan(warp * mask_words(width));
    lines.push_back(fmt::format("warp {}  {}  mask {}, count {}", warp, draw_mask(mask, width),
                                format_mask(mask, width), counts[warp]));
  }
  return lines;
}

Variant variant(std::string name, std::string summary, u32 (*generate)(Draw)) {
  return {.name = std::move(name),
          .summary = std::move(summary),
          .params = {size_param("n", {.gpu = 1 << 26, .cpu = 1 << 20})},
          .plan = [=](PlanBuilder& plan) { build(plan, generate); },
          .facts = facts,
          .edges = edge_sizes("n", kBlock)};
}

}  // namespace

Exercise exercise() {
  Variant random =
      variant("random", "Random elements, or your own", [](Draw draw) { return draw.word(); });
  random.inputs = {flat_input("x", ElementType::of<u32>())};
  random.picture = picture;
  random.picture_params = {{"n", 1024}};
  return {
      "ballot",
      "__ballot_sync against subgroupBallot: which elements are odd",
      {variant("alternating", "x[i] = i", [](Draw draw) { return static_cast<u32>(draw.index); }),
       random}};
}

}  // namespace lanewise::exercises::ballot
