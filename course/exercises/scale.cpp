#include <numeric>

#include "common/error.hpp"
#include "course/exercises/catalog.hpp"

namespace lanewise::exercises::scale {
namespace {

constexpr u32 kTile = 16;
constexpr i64 kMaxSide = 46340;  // its square is under kMaxSize

void build(PlanBuilder& plan) {
  const u32 n = plan.number("n");
  const u64 side = blocks_for(n, kTile);
  const auto x = plan.input<float>("x", std::size_t{n} * n, random_reals(-1, 1));
  const auto y = plan.output<float>("y", x.size());
  parallel_for(x.size(), [&](std::size_t i) { y[i] = 2 * x[i]; });
  plan.buffer("x").shape = plan.buffer("y").shape = {n, n};
  expect_grid(plan, {side, side});
  const auto excess = plan.output<u32>("excess", side * side);
  const auto covered = [&](u64 block) {
    return std::min(kTile, n - static_cast<u32>(block) * kTile);
  };
  for (u64 block = 0; block < excess.size(); ++block)
    excess[block] = kTile * kTile - covered(block / side) * covered(block % side);
  plan.launch({"scale", "scale"}, {side, side}, {kTile, kTile}, {"x", "y", "grid", "excess", n});
  plan.moves_bytes(2 * y.size_bytes());
}

Facts facts(const Observation& seen) {
  const auto excess = seen.output<u32>("excess");
  return {list_fact("grid", seen.output<u32>("grid")),
          fact("excess_threads", std::accumulate(excess.begin(), excess.end(), u64{0}))};
}

Settings matrix_params(const Shape& shape) {
  if (shape.size() != 2 || shape[0] != shape[1]) throw InputError("it needs a square matrix");
  return {{"n", static_cast<i64>(shape[0])}};
}

}  // namespace

Exercise exercise() {
  return {"scale",
          "An N x N matrix times 2, in blocks of 16x16",
          {{.name = "guarded",
            .summary = "A bounds guard, with the excess threads counted by ballot",
            .params = {integer_param("n", {1000}, 0, kMaxSide)},
            .plan = build,
            .facts = facts,
            .edges = crossed({Settings{}}, "n", {0, 1, 15, 16, 17, 31, 32, 33, 211}),
            .inputs = {{"x", ElementType::of<float>(), matrix_params}}}}};
}

}  // namespace lanewise::exercises::scale
