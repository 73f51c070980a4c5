#include <array>
#include <numeric>

#include "course/exercises/catalog.hpp"
#include "course/exercises/churn.hpp"

namespace lanewise::exercises::spill {
namespace {

constexpr u32 kBlock = 128;
constexpr u32 kUpdates = 6144;  // for each thread, whatever `live` is, so that times compare
constexpr u32 kRotation = 3;

enum class Form { plain, indexed, call };

// Lanes exchange a value with their partner, so the two are followed together.
u32 reference(u32 own_seed, u32 partner_seed, u32 live, u32 rounds) {
  std::array values{std::vector<u32>(live), std::vector<u32>(live)};
  std::iota(values[0].begin(), values[0].end(), own_seed);
  std::iota(values[1].begin(), values[1].end(), partner_seed);
  const auto advance = [](std::vector<u32>& held, u32 from_partner) {
    for (std::size_t k = 0; k + 1 < held.size(); ++k) held[k] = churn(held[k], held[k + 1]);
    held.back() = churn(held.back(), from_partner);
  };
  for (u32 round = 0; round < rounds; ++round) {
    const u32 own_first = values[0][0];
    advance(values[0], values[1][0]);
    advance(values[1], own_first);
  }
  return std::accumulate(values[0].begin(), values[0].end(), 0U);
}

void build(PlanBuilder& plan, Form form) {
  const u32 n = plan.number("n");
  const u32 live = plan.number("live");
  const u32 rounds = kUpdates / live;
  const auto seeds = add_seeds(plan);
  fill_periodically(plan.output<u32>("y", n), kSeeds,
                    [&](u32 i) { return reference(seeds[i], seeds[i ^ 1], live, rounds); });
  const Defines defines{{"SEEDS", std::to_string(kSeeds)},
                        {"LIVE", std::to_string(live)},
                        {"INDEXED", form == Form::indexed ? "1" : "0"},
                        {"CALL", form == Form::call ? "1" : "0"}};
  plan.launch({"spill", "spill", defines}, {blocks_for(n, kBlock)}, {kBlock},
              {"seeds", "y", n, rounds, kRotation});
}

Facts facts(const Observation& seen) {
  Facts found;
  for (const auto& [name, member] : {std::pair{"registers", &KernelStats::registers},
                                     {"stack_bytes", &KernelStats::stack_bytes},
                                     {"spill_store_bytes", &KernelStats::spill_store_bytes}}) {
    for (const ObservedSide& side : seen.sides) {
      if (const auto& figure = side.stats.front().*member)
        found.push_back(fact(name, *figure, side.api));
    }
  }
  return found;
}

Variant variant(std::string name, std::string summary, Form form, std::vector<Value> live) {
  return {
      .name = std::move(name),
      .summary = std::move(summary),
      .params = {integer_param("live", std::move(live), 2, 512),
                 size_param("n", {.gpu = 1 << 19, .cpu = 1 << 11})},
      .plan = [=](PlanBuilder& plan) { build(plan, form); },
      .facts = facts,
      .edges = edge_sizes("n", kBlock),
      .compared_with = TimeComparison{TimeComparison::Kind::slowdown, "pressure", {{"live", 16}}}};
}

}  // namespace

Exercise exercise() {
  return {"spill",
          "What it costs when a thread's values leave its registers",
          {variant("pressure", "More and more live values, for the same work", Form::plain,
                   {16, 96, 192, 384}),
           variant("indexed", "A private array with an index known only at run time", Form::indexed,
                   {16}),
           variant("call", "A function that CUDA does not inline", Form::call, {16})}};
}

}  // namespace lanewise::exercises::spill
