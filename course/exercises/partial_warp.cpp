#include "course/exercises/catalog.hpp"
#include "course/exercises/churn.hpp"

namespace lanewise::exercises::partial_warp {
namespace {

void build(PlanBuilder& plan) {
  const u32 n = plan.number("n");
  const u32 block = plan.number("block");
  const u32 steps = plan.number("steps");
  const auto seeds = add_seeds(plan);
  fill_periodically(plan.output<u32>("y", n), kSeeds,
                    [&](u32 i) { return churn_repeatedly(seeds[i], 1, steps); });
  const auto census = plan.output<u32>("census", 2);
  census[0] = ceil_div(block, plan.width());
  census[1] = census[0] * plan.width() - block;
  plan.buffer("census").width_dependent = true;
  plan.launch({"partial_warp", "partial_warp", {{"SEEDS", std::to_string(kSeeds)}}},
              {blocks_for(n, block)}, {block}, {"seeds", "y", "census", n, steps});
}

Facts facts(const Observation& seen) {
  const auto census = seen.output<u32>("census");
  return {fact("warps", census[0]), fact("wasted_lanes", census[1])};
}

}  // namespace

Exercise exercise() {
  std::vector<Settings> edges;
  for (const i64 block : {1, 33, 100, 256}) {
    std::ranges::move(crossed(edge_sizes("n", block), "block", {block}), std::back_inserter(edges));
  }
  return {"partial-warp",
          "Blocks that are not whole warps: the lanes that they waste, and the time",
          {{.name = "blocks",
            .summary = "The same arithmetic in blocks of each size",
            .params = {integer_param("block", {32, 33, 96, 100, 256, 1024}, 1, 1024),
                       size_param("n", {.gpu = 1 << 22, .cpu = 1 << 14}),
                       integer_param("steps", {256}, 0, 4096)},
            .plan = build,
            .facts = facts,
            .edges = edges,
            .compared_with =
                TimeComparison{TimeComparison::Kind::slowdown, "blocks", {{"block", 256}}}}}};
}

}  // namespace lanewise::exercises::partial_warp
