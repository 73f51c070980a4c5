#include "course/exercises/catalog.hpp"
#include "course/exercises/churn.hpp"

namespace lanewise::exercises::bank_conflicts {
namespace {

constexpr u32 kBlock = 256;
constexpr u32 kRows = 32;
constexpr u32 kRounds = 64;
constexpr u32 kLoadsPerRound = 16;
constexpr u32 kWords = (kRows + kLoadsPerRound) * 33 + kRounds;

// Rows that are `ways` words apart put that many lanes in each bank. An odd pitch puts one.
void build(PlanBuilder& plan, u32 pitch) {
  const u32 n = plan.number("n");
  const auto x = plan.input<u32>("x", kWords, random_words());
  fill_periodically(plan.output<u32>("y", n), kRows, [&](u32 row) {
    u32 sum = 0;
    for (u32 load = 0; load < kRounds * kLoadsPerRound; ++load)
      sum += x[row * pitch + load / kLoadsPerRound + 33 * (load % kLoadsPerRound)];
    return sum;
  });
  plan.launch({"bank_conflicts", "bank_conflicts", {{"WORDS", std::to_string(kWords)}}},
              {blocks_for(n, kBlock)}, {kBlock}, {"x", "y", n, pitch, kRounds});
}

Variant variant(std::string name, std::string summary, std::vector<Value> ways, u32 padding) {
  return {.name = std::move(name),
          .summary = std::move(summary),
          .params = {choice_param("ways", std::move(ways), {1, 2, 4, 8, 16, 32}),
                     size_param("n", {.gpu = 1 << 20, .cpu = 1 << 11})},
          .plan = [=](PlanBuilder& plan) { build(plan, plan.number("ways") | padding); },
          .edges = edge_sizes("n", kBlock),
          .compared_with = TimeComparison{TimeComparison::Kind::slowdown, "ways", {{"ways", 1}}}};
}

}  // namespace

Exercise exercise() {
  return {"bank-conflicts",
          "Lanes that share a bank of shared memory take turns",
          {variant("ways", "Rows that put several lanes in one bank", {1, 2, 4, 8, 16, 32}, 0),
           variant("padded", "The same rows, a word further apart", {32}, 1)},
          false};
}

}  // namespace lanewise::exercises::bank_conflicts
