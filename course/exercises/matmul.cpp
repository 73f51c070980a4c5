#include "course/exercises/catalog.hpp"
#include "course/exercises/float_sums.hpp"

namespace lanewise::exercises::matmul {
namespace {

// Whole numbers so small that every sum is exact, fused or not and in any order.
constexpr i64 kLargest = 4;
constexpr i64 kMaxSide = kExactInFloat / (kLargest * kLargest);

struct Tiling {
  std::string kernel;
  u32 tile = 0;  // the side of c that one block covers
  Dim3 block;
};

void multiply(std::span<const float> a, std::span<const float> b, std::span<float> c, std::size_t n,
              std::size_t k) {
  if (c.empty()) return;
  parallel_ranges(c.size() / k, 16, [&](std::size_t first_row, std::size_t end_row) {
    for (std::size_t row = first_row; row < end_row; ++row) {
      for (std::size_t i = 0; i < n; ++i) {
        const float factor = a[row * n + i];
        for (std::size_t column = 0; column < k; ++column)
          c[row * k + column] += factor * b[i * k + column];
      }
    }
  });
}

void build(PlanBuilder& plan, const Tiling& tiling) {
  const u32 m = plan.number("m");
  const u32 n = plan.number("n");
  const u32 k = plan.number("k");
  plan.require_loop_iterations(u64{n} + tiling.tile);
  const auto a = plan.input<float>("a", std::size_t{m} * n, random_integers(-kLargest, kLargest));
  const auto b = plan.input<float>("b", std::size_t{n} * k, random_integers(-kLargest, kLargest));
  multiply(a, b, plan.output<float>("c", std::size_t{m} * k), n, k);
  plan.buffer("a").shape = {m, n};
  plan.buffer("b").shape = {n, k};
  plan.buffer("c").shape = {m, k};
  plan.launch({"matmul", tiling.kernel}, {blocks_for(k, tiling.tile), blocks_for(m, tiling.tile)},
              tiling.block, {"a", "b", "c", m, n, k});
}

Facts facts(const Observation& seen) {
  const auto operations =
      static_cast<double>(2 * seen.number("m") * seen.number("n") * seen.number("k"));
  Facts found;
  for (const ObservedSide& side : seen.sides) {
    if (side.median_us)
      found.push_back(fact("gflop_per_s", operations / *side.median_us / 1000, side.api));
  }
  return found;
}

Variant variant(std::string name, std::string summary, const Tiling& tiling) {
  const auto side = [](const char* param) {
    return size_param(param, {.gpu = 2048, .cpu = 256}, kMaxSide);
  };
  std::vector<Settings> edges = crossed(edge_shapes("m", "k", tiling.tile), "n", {37});
  std::ranges::move(
      crossed({{{"m", 19}, {"k", 131}}}, "n", {0, 1, 7, 8, 9, 15, 16, 17, 31, 32, 33}),
      std::back_inserter(edges));
  return {.name = std::move(name),
          .summary = std::move(summary),
          .params = {side("m"), side("n"), side("k")},
          .plan = [=](PlanBuilder& plan) { build(plan, tiling); },
          .facts = facts,
          .edges = edges,
          .compared_with = TimeComparison{TimeComparison::Kind::speedup, "naive"}};
}

}  // namespace

Exercise exercise() {
  return {"matmul",
          "An M x N matrix times an N x K one",
          {variant("naive", "A thread for each element", {"naive", 16, {16, 16}}),
           variant("shared-tiles", "16x16 tiles in shared memory", {"shared_tiles", 16, {16, 16}}),
           variant("register-tiles", "8x8 in each thread's registers, fed by shuffles",
                   {"register_tiles", 128, {256}})}};
}

}  // namespace lanewise::exercises::matmul
