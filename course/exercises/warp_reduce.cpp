#include <fmt/core.h>

#include <bit>

#include "course/exercises/catalog.hpp"

namespace lanewise::exercises::warp_reduce {
namespace {

constexpr u32 kBlock = 256;

// Small whole numbers: with these limits every sum stays below 2^24, even over 128 lanes, and so
// is exact in any order.
constexpr i64 kMaxElement = 255;
constexpr i64 kMaxRounds = 256;

void build(PlanBuilder& plan, const std::string& method) {
  const u32 n = plan.number("n");
  const u32 rounds = plan.number("rounds");
  const u32 width = plan.width();
  const auto x = plan.input<float>("x", n, [](Draw draw) {
    return draw.index < 128 ? static_cast<i64>(draw.index) + 1 : draw.integer(0, kMaxElement);
  });
  const auto sums = plan.output<float>("sums", ceil_div(n, width));
  const u32 sum_of_rounds = rounds * (rounds - 1) / 2;
  std::ranges::fill(sums, static_cast<float>(width * sum_of_rounds));
  for (std::size_t i = 0; i < n; ++i) sums[i / width] += x[i] * static_cast<float>(rounds);
  plan.buffer("sums").width_dependent = true;
  plan.launch(
      {"warp_reduce", "warp_reduce", {{"METHOD", method}, {"BLOCK", std::to_string(kBlock)}}},
      {blocks_for(n, kBlock)}, {kBlock}, {"x", "sums", n, rounds});
}

// The first warp holds 1, 2, 3 and so on.
Facts facts(const Observation& seen) {
  if (seen.number("n") == 0 || seen.number("rounds") != 1) return {};
  return {fact("first_sum", seen.output<float>("sums")[0])};
}

Variant variant(std::string name, std::string summary, const std::string& method) {
  return {.name = std::move(name),
          .summary = std::move(summary),
          .params = {size_param("n", {.gpu = 1 << 22, .cpu = 1 << 15}),
                     integer_param("rounds", {1, 64}, 1, kMaxRounds)},
          .plan = [=](PlanBuilder& plan) { build(plan, method); },
          .facts = facts,
          .edges = crossed(edge_sizes("n", kBlock), "rounds", {3}),
          .compared_with = TimeComparison{TimeComparison::Kind::slowdown, "shuffle-down"}};
}

// A row for the lanes' first values, and one for each step.
void build_steps(PlanBuilder& plan) {
  const std::size_t width = plan.width();
  const auto x = plan.input<u32>("x", width, random_integers(1, 3));
  const auto rows = plan.output<u32>("rows", width * std::bit_width(width));
  std::ranges::copy(x, rows.begin());
  for (std::size_t i = width; i < rows.size(); ++i) {
    const std::size_t offset = width >> (i / width);
    rows[i] = rows[i - width] + rows[i - width + (i % width + offset < width ? offset : 0)];
  }
  plan.buffer("rows").width_dependent = true;
  plan.launch({"warp_steps", "warp_steps"}, {1}, {width}, {"x", "rows"});
}

Picture draw_steps(const Observation& seen) {
  const std::size_t width = seen.device.subgroup_size;
  const auto rows = seen.output<u32>("rows");
  Picture lines{
      "The lanes' values before and after each step. Those that no longer matter are left out."};
  for (std::size_t step = 0; step < rows.size() / width; ++step) {
    std::string& line = lines.emplace_back();
    for (const u32 value : rows.subspan(step * width, width >> step))
      line += fmt::format("{:3}", value);
    if (step > 0) line += fmt::format("  <- offset {}", width >> step);
  }
  return lines;
}

}  // namespace

Exercise exercise() {
  return {
      "warp-reduce",
      "A warp's sum, with the result in lane 0",
      {variant("shuffle-down", "Five __shfl_down_sync steps against subgroupShuffleDown",
               "shuffle_down"),
       variant("subgroup-add", "Five __shfl_down_sync steps against subgroupAdd", "builtin"),
       variant("shared", "The same steps through shared memory, on both sides", "shared_memory"),
       {.name = "steps",
        .summary = "One warp's values after each shuffle",
        .plan = build_steps,
        .picture = draw_steps}}};
}

}  // namespace lanewise::exercises::warp_reduce
