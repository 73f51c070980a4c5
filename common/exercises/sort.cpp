#include <array>

#include "common/exercises/catalog.hpp"
#include "common/exercises/histogram.hpp"
#include "common/exercises/primitives.hpp"
#include "common/exercises/stable_sort.hpp"

namespace lanewise::exercises {
namespace {

constexpr u32 kDigits = 256;
constexpr u32 kPasses = 4;
constexpr u64 kStateWords = kPasses * kDigits + 32;  // the histograms and the tickets
constexpr i64 kMaxKeys = (i64{1} << 30) - 1;         // a status has 30 bits for a count

struct Tuning {
  i64 warps = 0;
  i64 items = 0;
  const char* rank = "ballot";
};

constexpr Tuning kKeys{8, 22, "atomics"};
constexpr Tuning kPairs{16, 22, "ballot"};

// Narrow warps make up the tile with more of them, and more items, to keep the statuses few.
Tuning fitted(Tuning tuned, const Device& device) {
  const i64 width = device.subgroup_size;
  if (width < 32) return {16, 192 / width};
  const i64 room = static_cast<i64>(device.max_shared_bytes / sizeof(u32)) - i64{2} * kDigits;
  if (width == 32 && tuned.warps * width * tuned.items <= room) return tuned;
  constexpr i64 kBlock = 256;
  return {kBlock / width, std::min(room / kBlock, tuned.items)};
}

void add_data(PlanBuilder& plan, u32 n, bool pairs) {
  Records<const u32> from{plan.input<u32>("x", n, WordSource(plan.text("distribution"), n))};
  Records<u32> to{plan.output<u32>("y", n)};
  plan.scratch<u32>("spare", n);
  if (pairs) {
    from.values = plan.input<u32>("x_values", n,
                                  [](Draw draw) { return draw.index; });  // These show stability.
    to.values = plan.output<u32>("y_values", n);
    plan.scratch<u32>("spare_values", n);
    plan.baseline("cub::DeviceRadixSort::SortPairs", {"x", "y", "x_values", "y_values"});
  } else {
    plan.baseline("cub::DeviceRadixSort::SortKeys", {"x", "y"});
  }
  stable_sort(from, to);
}

void build(PlanBuilder& plan, bool pairs) {
  const u32 n = plan.number("n");
  const u64 block = u64{plan.number("warps")} * plan.width();
  const u64 tiles = blocks_for(n, block * plan.number("items"));
  require_room_to_recount(plan, tiles,
                          plan.number("items") + ceil_div<u64>(kDigits, block) *
                                                     (plan.number("spins") + 2) *
                                                     (2 * plan.number("window") + 1));
  add_data(plan, n, pairs);
  plan.scratch<u32>("state", kStateWords + tiles * kDigits);
  plan.clear("state");
  launch_histogram(plan, "state", kPasses);

  Defines defines = look_back_defines(plan);
  defines.insert({{"WARPS", plan.text("warps")},
                  {"PAIRS", pairs ? "1" : "0"},
                  {"WINDOW", plan.text("window")},
                  {"EARLY", pairs ? plan.text("early") : "0"},
                  {"RANK_BY_MATCH", plan.text("rank") == "match" ? "1" : "0"},
                  {"RANK_BY_ATOMICS", plan.text("rank") == "atomics" ? "1" : "0"},
                  {"UNROLL", plan.device().is_cpu() ? "0" : "1"}});
  const std::array<std::string, kPasses + 1> stops{"x", "spare", "y", "spare", "y"};
  const std::string values =
      pairs ? "_values" : "";  // With keys alone, those arguments are not used.
  for (u32 pass = 0; pass < kPasses; ++pass) {
    defines["PASS"] = std::to_string(pass);
    const std::string& from = stops.at(pass);
    const std::string& to = stops.at(pass + 1);
    plan.launch({"sort", "sort_pass", defines}, grid_of(tiles, plan.device()), {block},
                with_patience(plan, {from, to, from + values, to + values, "state", n}));
  }
  plan.moves_bytes(u64{n} * sizeof(u32) * (1 + 2 * kPasses * (pairs ? 2 : 1)));
}

Variant variant(std::string name, std::string summary, bool pairs) {
  const Tuning tuned = pairs ? kPairs : kKeys;
  const auto tuning_param = [tuned](const char* param, i64 Tuning::*member, i64 max) {
    return Param{
        param,
        [=](const Device& device) { return std::vector<Value>{fitted(tuned, device).*member}; }, 1,
        max};
  };
  Variant made =
      primitive_variant(std::move(name), std::move(summary), 32 * tuned.warps * tuned.items);
  made.plan = [=](PlanBuilder& plan) { build(plan, pairs); };
  made.params.front() = size_param("n", {.gpu = 1 << 28, .cpu = 1 << 17}, kMaxKeys);
  made.params.push_back(tuning_param("warps", &Tuning::warps, 32));
  made.params.push_back(tuning_param("items", &Tuning::items, 64));
  made.params.push_back(
      {.name = "rank",
       .defaults =
           [=](const Device& device) { return std::vector<Value>{fitted(tuned, device).rank}; },
       .choices = {"ballot", "match", "atomics"}});
  made.params.push_back(integer_param("window", {8}, 1, 16));
  add_look_back(made);
  if (pairs) {
    made.params.push_back(integer_param("early", {1}, 0, 1));
    made.inputs.push_back(flat_input("x_values", ElementType::of<u32>()));
  }
  return made;
}

}  // namespace

Exercise sort() {
  return {"sort",
          "A tuned stable radix sort of u32 keys, against CUB",
          {variant("keys", "Keys alone", false),
           variant("pairs", "Keys, each with a u32 value", true)}};
}

}  // namespace lanewise::exercises
