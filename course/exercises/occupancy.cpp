#include <fmt/core.h>

#include <numeric>

#include "common/plan/residency.hpp"
#include "course/exercises/catalog.hpp"
#include "course/exercises/churn.hpp"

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

// Where there is no GPU, the arithmetic is that of a named one.
std::optional<SmLimits> sm_of(const Device& device) {
  return device.is_cpu() ? kH100 : device.sm_limits;
}

// Whether the arithmetic is for a count of registers that the user gives.
bool is_supposed(const Observation& seen) { return find(seen.params, "registers") != nullptr; }

// Nothing unless the user or the side's compiler says what it needs.
std::optional<BlockNeeds> needs_of(const Observation& seen, const ObservedSide& side) {
  const auto given = [&](const char* param) { return static_cast<u64>(seen.number(param)); };
  if (!sm_of(seen.device)) return std::nullopt;
  if (is_supposed(seen))
    return BlockNeeds{given("block"), given("registers"), given("shared_kib") << 10};
  const KernelStats& stats = side.stats.back();
  if (!stats.registers || !stats.shared_bytes) return std::nullopt;
  return BlockNeeds{given("block"), *stats.registers, *stats.shared_bytes};
}

Facts facts(const Observation& seen) {
  Facts found;
  const auto for_each_side = [&](const std::string& name, const auto& figure) {
    for (const ObservedSide& side : seen.sides) {
      const auto value = figure(side);
      if (value && is_supposed(seen)) return found.push_back(fact(name, *value));
      if (value) found.push_back(fact(name, *value, side.api));
    }
  };
  const auto by_hand = [&](const std::string& name, const auto& figure) {
    for_each_side(name, [&](const ObservedSide& side) {
      const auto needs = needs_of(seen, side);
      return needs ? std::optional(value_of(figure(*sm_of(seen.device), *needs))) : std::nullopt;
    });
  };
  const auto of_residency = [](auto member) {
    return [=](const SmLimits& sm, const BlockNeeds& needs) {
      return calculate_residency(sm, needs).*member;
    };
  };
  const auto peak = [](const ObservedSide& side) {
    return std::optional(side.output<u32>("residency")[1]);
  };

  if (seen.device.is_cpu() && needs_of(seen, seen.sides.front()))
    found.push_back(fact("calculated_for", std::string(kH100Name)));
  for_each_side("registers", [&](const ObservedSide& side) {
    return is_supposed(seen) ? static_cast<u64>(seen.number("registers"))
                             : side.stats.back().registers;
  });
  std::size_t limit = 0;
  for (const char* name : {"by_warps", "by_registers", "by_shared_memory", "by_block_slots"}) {
    by_hand(name, [at = limit++](const SmLimits& sm, const BlockNeeds& needs) {
      return limits_of(sm, needs).at(at).blocks;
    });
  }
  by_hand("calculated_blocks", of_residency(&Residency::blocks));
  by_hand("occupancy_percent", of_residency(&Residency::percent));
  by_hand("limited_by", of_residency(&Residency::limited_by));
  if (is_supposed(seen)) return found;  // What ran has registers of its own.
  for_each_side("api_blocks",
                [](const ObservedSide& side) { return side.stats.back().blocks_per_sm; });
  if (const auto sms = seen.device.sm_count) {
    for_each_side("observed_blocks", [&](const ObservedSide& side) {
      return std::optional(ceil_div(*peak(side), *sms));
    });
  }
  if (!seen.device.is_simulated()) for_each_side("peak_on_device", peak);
  return found;
}

Picture picture(const Observation& seen) {
  const auto needs = needs_of(seen, seen.sides.front());
  if (!needs) return {};
  const SmLimits sm = *sm_of(seen.device);
  Picture lines{fmt::format("One SM of an {}, and blocks of {} threads with {} registers each.",
                            seen.device.is_cpu() ? kH100Name : seen.device.name, needs->threads,
                            needs->registers),
                "               the SM has  a block takes  blocks that fit"};
  for (const Limit& limit : limits_of(sm, *needs))
    lines.push_back(
        fmt::format("{:15}{:10}{:15}{:17}", limit.name, limit.room, limit.need, limit.blocks));
  const Residency residency = calculate_residency(sm, *needs);
  lines.push_back(fmt::format("The least is {} blocks, which fill {:g}% of its {} warps.",
                              residency.blocks, residency.percent, sm.warps));
  return lines;
}

Variant variant(std::string name, std::string summary, i64 block, i64 live, i64 shared_kib) {
  // More blocks than any SM has slots for.
  Param blocks{
      "blocks",
      [](const Device& device) {
        return std::vector<Value>{device.is_cpu() ? 32 : i64{40} * device.sm_count.value_or(128)};
      },
      1, 1 << 20};
  blocks.is_size = true;
  return {.name = std::move(name),
          .summary = std::move(summary),
          .params = {choice_param("block", {block}, {128, 256, 512, 1024}),
                     integer_param("live", {live}, 2, 192),
                     integer_param("shared_kib", {shared_kib}, 4, 46), blocks},
          .plan = build,
          .facts = facts,
          .edges = crossed({Settings{}}, "blocks", {1, 31, 32, 33, 131}),
          .picture = picture,
          .picture_params = {{"blocks", 2}}};
}

}  // namespace

Exercise exercise() {
  Variant by_hand = variant("by-hand", "The arithmetic for any number of registers", 256, 4, 4);
  by_hand.params.back() = integer_param("blocks", {1}, 1, 1 << 20);
  by_hand.params.push_back(integer_param("registers", {16}, 1, 255));
  by_hand.edges.clear();
  return {"occupancy",
          "How many blocks a streaming multiprocessor (SM) holds at once",
          {variant("warps", "Limited by the SM's warp slots", 256, 4, 4),
           variant("registers", "Limited by registers", 256, 64, 4),
           variant("shared", "Limited by shared memory", 128, 4, 24), by_hand}};
}

}  // namespace lanewise::exercises::occupancy
