#include "course/exercises/catalog.hpp"
#include "course/exercises/churn.hpp"

namespace lanewise::exercises::overhead {
namespace {

constexpr u32 kBlock = 128;

// CUDA's queue holds about a thousand launches. Past that, the host's speed would be timed.
constexpr i64 kMaxLaunches = 512;

void build_empty(PlanBuilder& plan) {
  plan.output<u32>("values", 1)[0] = 1;
  plan.launch({"overhead", "empty"}, {}, {}, {"values"});
}

void build_chain(PlanBuilder& plan) {
  const auto first = plan.input<u32>("values", kBlock, random_words());
  const auto values = plan.overwritten<u32>("values");
  std::ranges::copy(first, values.begin());
  for (u32 launch = 0; launch < plan.number("launches"); ++launch) {
    for (u32 i = 0; i < kBlock; i += 2) {
      const u32 even = values[i];
      values[i] = churn(even, values[i + 1]);
      values[i + 1] = churn(values[i + 1], even);
    }
    plan.launch({"overhead", "link"}, {}, {kBlock}, {"values"});
  }
}

Facts facts(const Observation& seen) {
  Facts found;
  for (const ObservedSide& side : seen.sides) {
    if (side.median_us)
      found.push_back(fact("us_per_launch",
                           *side.median_us / static_cast<double>(side.stats.size()), side.api));
  }
  return found;
}

}  // namespace

Exercise exercise() {
  return {"overhead",
          "Each API's floor",
          {{.name = "empty",
            .summary = "One launch of one thread",
            .plan = build_empty,
            .facts = facts},
           {.name = "chain",
            .summary = "Launches that each need the one before",
            .params = {integer_param("launches", {100}, 1, kMaxLaunches)},
            .plan = build_chain,
            .facts = facts,
            .edges = crossed({Settings{}}, "launches", {1, 2, 31, 32, 33})}}};
}

}  // namespace lanewise::exercises::overhead
