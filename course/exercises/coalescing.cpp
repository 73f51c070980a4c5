#include "course/exercises/catalog.hpp"
#include "course/exercises/primitives.hpp"

namespace lanewise::exercises::coalescing {
namespace {

constexpr u32 kBlock = 256;

struct Pattern {
  u32 n = 0;
  u32 stride = 1;
  u32 offset = 0;
};

void build(PlanBuilder& plan, const std::string& kernel, const Pattern& pattern) {
  const std::size_t spacing = kernel == "gather" ? pattern.stride : 1;
  const auto x = plan.input<u32>("x", pattern.n * spacing + pattern.offset, random_words());
  const auto y = plan.output<u32>("y", pattern.n);
  parallel_for(y.size(), [&](std::size_t i) { y[i] = x[i * spacing + pattern.offset]; });
  const u32 threads = kernel == "by_quads" ? pattern.n / 4 : pattern.n;
  plan.launch({"coalescing", kernel}, {blocks_for(threads, plan.number("block"))},
              {plan.number("block")}, {"x", "y", pattern.n, pattern.stride, pattern.offset});
  plan.moves_bytes(2 * y.size_bytes());  // the bytes that are wanted, not the sectors that move
}

u32 elements(const PlanBuilder& plan) { return plan.number("side") * plan.number("side"); }

}  // namespace

Exercise exercise() {
  const auto slowdown = [](const char* variant, Settings changes = {}) {
    return TimeComparison{TimeComparison::Kind::slowdown, variant, std::move(changes)};
  };
  const Param n = size_param("n", {.gpu = 1 << 26, .cpu = 1 << 18});
  const Param side = size_param("side", {.gpu = 8192, .cpu = 512}, 46340);
  const std::vector<Settings> sizes = edge_sizes("n", kBlock);
  const std::vector<Settings> sides =
      crossed({Settings{}}, "side", {0, 1, 15, 17, 31, 32, 33, 101});
  Exercise made{"coalescing",
                "What the pattern of a warp's loads costs",
                {{.name = "stride",
                  .summary = "Each lane reads every stride-th word",
                  .params = {integer_param("stride", {1, 2, 4, 8, 16, 32}, 1, 1024),
                             size_param("n", {.gpu = 1 << 22, .cpu = 1 << 16})},
                  .plan =
                      [](PlanBuilder& plan) {
                        build(plan, "gather", {plan.number("n"), plan.number("stride")});
                      },
                  .edges = crossed(sizes, "stride", {3}),
                  .compared_with = slowdown("stride", {{"stride", 1}})},
                 {.name = "misaligned",
                  .summary = "The reads start some words into a line",
                  .params = {integer_param("offset", {0, 1, 8}, 0, 1024), n},
                  .plan =
                      [](PlanBuilder& plan) {
                        build(plan, "gather", {plan.number("n"), 1, plan.number("offset")});
                      },
                  .edges = crossed(sizes, "offset", {3}),
                  .compared_with = slowdown("misaligned", {{"offset", 0}})},
                 {.name = "rows",
                  .summary = "Lanes walk along a matrix's rows",
                  .params = {side},
                  .plan = [](PlanBuilder& plan) { build(plan, "gather", {elements(plan)}); },
                  .edges = sides},
                 {.name = "columns",
                  .summary = "Lanes walk down its columns",
                  .params = {side},
                  .plan =
                      [](PlanBuilder& plan) {
                        build(plan, "by_columns", {elements(plan), plan.number("side")});
                      },
                  .edges = sides,
                  .compared_with = slowdown("rows")},
                 {.name = "scalar",
                  .summary = "4 bytes a lane",
                  .params = {n},
                  .plan = [](PlanBuilder& plan) { build(plan, "gather", {plan.number("n")}); },
                  .edges = sizes,
                  .compared_with = slowdown("vector")},
                 {.name = "vector",
                  .summary = "16 bytes a lane",
                  .params = {n},
                  .plan = [](PlanBuilder& plan) { build(plan, "by_quads", {plan.number("n")}); },
                  .edges = sizes}},
                false};
  for (Variant& variant : made.variants)
    variant.params.push_back(block_param({.gpu = kBlock, .cpu = kBlock}));
  return made;
}

}  // namespace lanewise::exercises::coalescing
