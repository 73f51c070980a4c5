// Ports that take a subgroup for a warp.

#include <algorithm>

#include "course/exercises/matrices.hpp"
#include "course/exercises/pitfalls/pitfall.hpp"

namespace lanewise::pitfalls {
namespace {

// Each block adds `term` of each of its first `threads` elements to its own element of `output`.
auto block_totals(const char* kernel, const char* output, Dim3 block, u32 (*term)(u32),
                  u32 threads = kBlock) {
  return [=](PlanBuilder& plan, const Port& port) {
    const auto x = plan.input<u32>("x", kBlocks * block.volume(), random_integers(1, 1000));
    const auto totals = accumulator(plan, output, kBlocks, 0);
    for (std::size_t i = 0; i < x.size(); ++i) {
      if (i % block.volume() < threads) totals[i / block.volume()] += term(x[i]);
    }
    port.launch(plan, kernel, {kBlocks}, block, {"x", output});
  };
}

u32 itself(u32 value) { return value; }
u32 is_odd(u32 value) { return value % 2; }

u32 halves_to_one(u32 value) {
  while (value > 1 && value % 3 != 0) value /= 2;
  return value == 1 ? 1 : 0;
}

void shuffle_edge(PlanBuilder& plan, const Port& port) {
  const auto x = plan.input<u32>("x", kCount, random_integers(1, 1000));
  const auto y = plan.output<u32>("y", kCount);
  for (u32 i = 0; i < kCount; ++i) y[i] = i % kBlock == 0 ? x[i] : std::min(y[i - 1], x[i]);
  port.launch(plan, "running_min", {kBlocks}, {kBlock}, {"x", "y"});
}

void inactive_lane(PlanBuilder& plan, const Port& port) {
  constexpr std::size_t kRow = 101;  // It ends inside a subgroup of any width.
  const auto x = plan.input<u32>("x", kBlocks * kRow, random_integers(1, 1000));
  const auto y = accumulator(plan, "y", kBlocks, ~0U);
  for (u32 row = 0; row < kBlocks; ++row) y[row] = std::ranges::min(x.subspan(row * kRow, kRow));
  port.launch(plan, "row_min", {kBlocks}, {kBlock}, {"x", "y", u32{kRow}});
}

void matrix_layout(PlanBuilder& plan, const Port& port) {
  constexpr std::size_t kRows = 64;
  constexpr std::size_t kSide = 16;
  const MatrixTypes types{"f16", "f32"};
  const MatrixShape shape = largest_shape(plan.device(), types, kSide);
  const auto whole = [&](Draw draw) {
    return bits_of(types.in_type(), static_cast<double>(draw.integer(1, 9)));
  };
  add_matrix(plan, "a", types.in_type(), {kRows, kSide}, whole);
  add_matrix(plan, "b", types.in_type(), {kSide, kSide}, whole);
  const std::vector<double> a = numbers_of(plan.buffer("a"));
  const std::vector<double> b = numbers_of(plan.buffer("b"));
  const auto scales = plan.input<float>("scales", kRows, [](Draw draw) { return draw.index + 1; });
  const auto c = plan.output<float>("c", kRows * kSide);
  for (std::size_t i = 0; i < c.size(); ++i) {
    for (std::size_t d = 0; d < kSide; ++d)
      c[i] += static_cast<float>(a[i / kSide * kSide + d] * b[i % kSide * kSide + d]);
    c[i] *= scales[i / kSide];
  }
  port.launch(plan, "scaled_product", {}, {kBlock}, {"a", "b", "scales", "c"})
      .vulkan->code.defines = {{"M", std::to_string(shape.m)},
                               {"N", std::to_string(shape.n)},
                               {"K", std::to_string(shape.k)}};
}

}  // namespace

std::vector<Pitfall> of_lanes() {
  return {
      {"32-lanes", "Assuming 32 lanes", block_totals("block_sum", "sums", {kBlock}, itself)},
      {"ballot-word", "Reading one word of a ballot",
       block_totals("count_odd", "counts", {kBlock}, is_odd)},
      {"lane-index", "Taking the lane from the local index",
       block_totals("tile_sum", "sums", {4, 8}, itself)},
      {"partial-subgroup", "Counting on a subgroup's last lane",
       block_totals("tile_total", "totals", {2, 16}, itself)},
      {"shuffle-edge", "A shuffle past the subgroup's edge", shuffle_edge},
      {"inactive-lane", "A shuffle from a lane that has returned", inactive_lane},
      {"reconvergence", "Expecting lanes to meet again after a loop",
       block_totals("count_ones", "counts", {kBlock}, halves_to_one, 2 * kWarp)},
      {"matrix-layout", "Assuming which lane holds which element of a matrix", matrix_layout},
  };
}

}  // namespace lanewise::pitfalls
