#include "course/exercises/histogram.hpp"

#include "course/exercises/catalog.hpp"
#include "course/exercises/primitives.hpp"

namespace lanewise {

void launch_histogram(PlanBuilder& plan, const std::string& bins, u32 places,
                      const HistogramTuning& tuning) {
  constexpr u64 kQuadBytes = 16;
  const u64 bytes = plan.buffer("x").bytes();
  const u64 tiles = blocks_for(bytes, kQuadBytes * tuning.block * tuning.items);
  const u64 blocks =
      std::min(tiles, u64{tuning.blocks_per_sm} * plan.device().sm_count.value_or(64));
  plan.require_loop_iterations((tiles / blocks + 1) * tuning.items * 20 + 1024);
  const Defines defines{{"BLOCK", std::to_string(tuning.block)},
                        {"ITEMS", std::to_string(tuning.items)},
                        {"PLACES", std::to_string(places)}};
  plan.launch(
      {"histogram", "histogram", defines}, {blocks}, {tuning.block},
      {"x", bins, static_cast<u32>(bytes / kQuadBytes), static_cast<u32>(bytes % kQuadBytes)});
}

namespace exercises::histogram {
namespace {

void build(PlanBuilder& plan) {
  const u32 n = plan.number("n");
  const WordSource words(plan.text("distribution"), n);
  const auto x = plan.input<u8>("x", n, [&](Draw draw) { return words(draw) >> 24; });
  const auto y = plan.output<u32>("y", 256);
  for (const u8 byte : x) ++y[byte];
  plan.baseline(LibraryJob::count_bytes, {"x", "y"});
  plan.clear("y");
  launch_histogram(plan, "y", 1,
                   {plan.number("block"), plan.number("items"), plan.number("blocks_per_sm")});
  plan.moves_bytes(n);
}

}  // namespace

Exercise exercise() {
  constexpr HistogramTuning kTuned;
  Variant made = primitive_variant("u8", "256 bins of u32", i64{16} * kTuned.block * kTuned.items);
  made.plan = build;
  made.inputs = {flat_input("x", ElementType::of<u8>())};
  made.params.push_back(block_param({.gpu = kTuned.block, .cpu = kTuned.block}));
  made.params.push_back(integer_param("items", {i64{kTuned.items}}, 1, 16));
  made.params.back().fit = [=](const Settings& earlier, const Device& device) -> Value {
    // A small input is spread over more SMs.
    const i64 one_each = 16 * whole_number(earlier, "block") * device.sm_count.value_or(0);
    return whole_number(earlier, "n") <= one_each / 2 ? 1 : i64{kTuned.items};
  };
  made.params.push_back(integer_param("blocks_per_sm", {i64{kTuned.blocks_per_sm}}, 1, 64));
  made.edges.push_back({{"n", 1000003}, {"block", 128}, {"items", 1}});  // Many tiles a block.
  return {"histogram", "A tuned histogram of bytes, against CUB", {made}};
}

}  // namespace exercises::histogram
}  // namespace lanewise
