#include <numeric>

#include "common/exercises/catalog.hpp"
#include "common/exercises/churn.hpp"
#include "common/exercises/residency.hpp"

namespace lanewise::exercises::occupancy {
namespace {

// Keeps a block resident for much longer than it takes to fill the device.
constexpr u32 kUpdates = 2048;

u32 reference(u32 seed, u32 live, u32 rounds) {
  std::vector<u32> values(live);
  std::iota(values.begin(), values.end(), seed);
  for (u32 round = 0; round < rounds; ++round) {
    for (u32 k = 0; k < live; ++k) values[k] = churn(values[k], values[(k + 1) % live]);
  }
  return std::accumulate(values.begin(), values.end(), 0U);
}

Invariant balanced(u32 blocks) {
  return {"every block checks out, and the peak is from 1 to the number of blocks",
          [=](auto bytes) -> std::optional<Violation> {
            const auto counts = view_as<u32>(bytes);
            if (counts[0] != 0) return Violation{0, "is not 0 after the last block"};
            if (counts[1] < 1 || counts[1] > blocks) return Violation{1, "is not a possible peak"};
            return std::nullopt;
          }};
}

void build(PlanBuilder& plan) {
  const u32 block = plan.number("block");
  const u32 blocks = plan.number("blocks");
  const u32 live = plan.number("live");
  const u32 rounds = kUpdates / live;
  const auto seeds = add_seeds(plan);
  fill_periodically(plan.output<u32>("sums", blocks), kSeeds / block, [&](u32 index) {
    u32 sum = 0;
    for (const u32 seed : seeds.subspan(std::size_t{index} * block, block))
      sum += reference(seed, live, rounds);
    return sum;
  });
  plan.unpredictable_output<u32>("residency", 2, balanced(blocks),
                                 "the scheduler decides how many blocks overlap");
  plan.clear("residency");
  const Defines defines{{"SEEDS", std::to_string(kSeeds)},
                        {"LIVE", std::to_string(live)},
                        {"SHARED_WORDS", std::to_string(plan.number("shared_kib") * 256)}};
  plan.launch({"occupancy", "occupancy", defines}, {blocks}, {block},
              {"seeds", "sums", "residency", rounds});
}

Facts facts(const Observation& seen) {
  Facts found;
  const auto for_each_side = [&](const char* name, const auto& figure) {
    for (const ObservedSide& side : seen.sides) {
      if (const auto value = figure(side)) found.push_back(fact(name, *value, side.api));
    }
  };
  const auto by_hand = [&](auto member) {
    return [&seen, member](const ObservedSide& side) -> std::optional<Value> {
      const KernelStats& stats = side.stats.back();
      if (!seen.device.sm_limits || !stats.registers || !stats.shared_bytes) return std::nullopt;
      const BlockNeeds needs{static_cast<u64>(seen.number("block")), *stats.registers,
                             *stats.shared_bytes};
      return value_of(calculate_residency(*seen.device.sm_limits, needs).*member);
    };
  };
  const auto peak = [](const ObservedSide& side) {
    return std::optional(side.output<u32>("residency")[1]);
  };

  for_each_side("registers", [](const ObservedSide& side) { return side.stats.back().registers; });
  for_each_side("calculated_blocks", by_hand(&Residency::blocks));
  for_each_side("occupancy_percent", by_hand(&Residency::percent));
  for_each_side("limited_by", by_hand(&Residency::limited_by));
  for_each_side("api_blocks",
                [](const ObservedSide& side) { return side.stats.back().blocks_per_sm; });
  if (const auto sms = seen.device.sm_count) {
    for_each_side("observed_blocks", [&](const ObservedSide& side) {
      return std::optional(ceil_div(*peak(side), *sms));
    });
  }
  for_each_side("peak_on_device", peak);
  return found;
}

Variant variant(std::string name, std::string summary, i64 block, i64 live, i64 shared_kib) {
  // More blocks than any SM has slots for.
  const Param blocks{
      "blocks",
      [](const Device& device) {
        return std::vector<Value>{device.is_cpu() ? 32 : i64{40} * device.sm_count.value_or(128)};
      },
      1, 1 << 20};
  return {.name = std::move(name),
          .summary = std::move(summary),
          .params = {choice_param("block", {block}, {128, 256, 512, 1024}),
                     integer_param("live", {live}, 2, 192),
                     integer_param("shared_kib", {shared_kib}, 4, 46), blocks},
          .plan = build,
          .facts = facts,
          .edges = crossed({Settings{}}, "blocks", {1, 31, 32, 33, 131})};
}

}  // namespace

Exercise exercise() {
  return {"occupancy",
          "Blocks resident on an SM: by hand, by CUDA's API, and as observed",
          {variant("warps", "Limited by the SM's warp slots", 256, 4, 4),
           variant("registers", "Limited by registers", 256, 64, 4),
           variant("shared", "Limited by shared memory", 128, 4, 24)}};
}

}  // namespace lanewise::exercises::occupancy
