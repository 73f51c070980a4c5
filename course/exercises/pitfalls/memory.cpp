// Ports that count on CUDA's progress, memory, layout or limits.

#include <algorithm>

#include "course/exercises/pitfalls/pitfall.hpp"

namespace lanewise::pitfalls {
namespace {

void add_counter(PlanBuilder& plan, const std::string& name) {
  plan.input<u32>(name, 1, [](Draw) { return 0; });
  plan.buffer(name).role = Role::scratch;
}

void warp_lock(PlanBuilder& plan, const Port& port) {
  // Odd factors above 1, so that each one changes the product.
  const auto x = plan.input<u32>("x", kWarp, [](Draw draw) { return draw.word() | 3; });
  const auto product = accumulator(plan, "product", 1, 1);
  for (const u32 factor : x) product[0] *= factor;
  add_counter(plan, "lock");
  port.launch(plan, "multiply", {1}, {kWarp}, {"x", "product", "lock"});
}

void barrier(PlanBuilder& plan, const Port& port) {
  const auto x = plan.input<u32>("x", kCount, random_integers(1, 1000));
  const auto y = plan.output<u32>("y", kCount);
  for (u32 i = 0; i < kCount; ++i) y[i] = x[i ^ (kWarp - 1)];
  port.launch(plan, "reverse", {kCount / kWarp}, {kWarp}, {"x", "y"});
}

void coherent(PlanBuilder& plan, const Port& port) {
  const auto x = plan.input<u32>("x", kCount, random_integers(1, 1000));
  plan.scratch<u32>("parts", kCount);
  add_counter(plan, "done");
  const auto total = plan.output<u32>("total", 1);
  for (const u32 value : x) total[0] += value * value;
  port.launch(plan, "sum_squares", {kCount}, {1}, {"x", "parts", "done", "total"});
}

// Whole numbers keep the arithmetic exact. The naive port reads 12 bytes of the guard band.
void vec3(PlanBuilder& plan, const Port& port) {
  const auto plane = plan.input<float>("plane", 4, random_integers(1, 9));
  const auto x = plan.input<float>("x", kCount, random_integers(1, 1000));
  std::ranges::transform(x, plan.output<float>("y", kCount).begin(), [&](float at) {
    return plane[0] + (plane[1] + plane[2] + plane[3]) * at;
  });
  port.launch(plan, "evaluate", {kBlocks}, {kBlock}, {"plane", "x", "y"});
}

void group_count(PlanBuilder& plan, const Port& port) {
  constexpr u32 kSquares = 2'100'000;
  const auto y = plan.output<u32>("y", kSquares);
  for (u32 i = 0; i < kSquares; ++i) y[i] = i * i;
  Pass& pass = port.launch(plan, "squares", {ceil_div(kSquares, kWarp)}, {kWarp}, {"y", kSquares});
  if (!port.naive) pass.vulkan->grid = {kPortableGrid};
}

}  // namespace

std::vector<Pitfall> of_memory() {
  return {
      {"warp-lock", "A lock that a whole warp takes", warp_lock},
      {"barrier", "A subgroup's barrier in place of the workgroup's", barrier},
      {"coherent", "A buffer that workgroups share and that is not coherent", coherent},
      {"vec3", "A vec3 in place of a float3", vec3},
      {"group-count", "More than 65,535 workgroups", group_count},
  };
}

}  // namespace lanewise::pitfalls
