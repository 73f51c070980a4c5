#include <numeric>

#include "course/exercises/catalog.hpp"
#include "course/exercises/churn.hpp"
#include "course/exercises/masks.hpp"

namespace lanewise::exercises::divergence {
namespace {

constexpr u32 kBlock = 256;
constexpr u32 kMaxPaths = 32;
constexpr u32 kWidestWarp = 128;  // A run of this many threads is whole warps at any width.

void build(PlanBuilder& plan, u32 run) {
  const u32 n = plan.number("n");
  const u32 paths = plan.number("paths");
  const u32 steps = plan.number("steps");
  plan.require_loop_iterations(u64{paths} * (steps + 2) + kMaxPaths);
  const auto seeds = add_seeds(plan);
  fill_periodically(plan.output<u32>("y", n), std::lcm(kSeeds, run * paths), [&](u32 i) {
    return churn_repeatedly(seeds[i % kSeeds], i / run % paths + 1, steps);
  });
  const std::size_t words = mask_words(plan.width());
  const auto takers = plan.output<u32>("takers", paths * words);
  for (u32 lane = 0; lane < plan.width(); ++lane)
    set_lane(takers.subspan(lane / run % paths * words), lane);
  plan.buffer("takers").width_dependent = true;
  Defines defines{{"SEEDS", std::to_string(kSeeds)}};
  // A CPU driver would take most of a minute to compile 32 unrolled paths.
  if (plan.device().is_cpu()) defines["ROLLED"] = "1";
  plan.launch({"divergence", "divergence", defines}, {blocks_for(n, kBlock)}, {kBlock},
              {"seeds", "y", "takers", n, paths, run, steps});
}

// A line for each path that the first warp takes.
Picture taken_paths(const Observation& seen) {
  const u32 width = seen.device.subgroup_size;
  Picture lines;
  for (i64 path = 0; path < seen.number("paths"); ++path) {
    const std::string lanes =
        draw_mask(seen.output<u32>("takers").subspan(path * mask_words(width)), width);
    if (lanes.find('X') != std::string::npos)
      lines.push_back(fmt::format("path {:2}  {}", path, lanes));
  }
  return lines;
}

Picture picture(const Observation& seen) {
  Picture lines = taken_paths(seen);
  lines.insert(
      lines.begin(),
      "The first warp runs these one after another. X is a lane that works; the others wait.");
  return lines;
}

Variant variant(std::string name, std::string summary, u32 run, std::vector<Value> paths) {
  return {.name = std::move(name),
          .summary = std::move(summary),
          .params = {integer_param("paths", std::move(paths), 1, kMaxPaths),
                     size_param("n", {.gpu = 1 << 20, .cpu = 1 << 12}),
                     integer_param("steps", {1024}, 0, 8192)},
          .plan = [=](PlanBuilder& plan) { build(plan, run); },
          .facts =
              [](const Observation& seen) {
                return Facts{fact("paths_in_warp", taken_paths(seen).size())};
              },
          .edges = crossed(crossed(edge_sizes("n", kBlock), "paths", {3, 32}), "steps", {7}),
          .compared_with = TimeComparison{TimeComparison::Kind::slowdown, "paths", {{"paths", 1}}},
          .picture = picture,
          .picture_params = {{"paths", 4}, {"n", kBlock}}};
}

}  // namespace

Exercise exercise() {
  return {"divergence",
          "A warp pays for every branch that its lanes take",
          {variant("paths", "Neighbouring lanes take different branches", 1, {1, 2, 4, 8, 16, 32}),
           variant("aligned", "As many branches, with each warp in one", kWidestWarp, {32})}};
}

}  // namespace lanewise::exercises::divergence
