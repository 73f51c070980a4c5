#include "course/exercises/catalog.hpp"
#include "course/exercises/primitives.hpp"

namespace lanewise::exercises::histogram {
namespace {

constexpr Primitive kHistogram = Primitive::histogram;

void build(PlanBuilder& plan) {
  const u32 n = plan.number("n");
  plan.data([&] {
    const WordSource words(plan.text("distribution"), n);
    const auto x = plan.input<u8>("x", n, [&](Draw draw) { return words(draw) >> 24; });
    const auto y = plan.output<u32>("y", 256);
    for (const u8 byte : x) ++y[byte];
    plan.baseline(LibraryJob::count_bytes, {"x", "y"});
  });
  const auto schedule = schedule_of(tuning_of(plan, kHistogram), hardware_of(plan.device()));
  for (const primitives::Step& step : schedule.steps) launch_step(plan, step);
  plan.moves_bytes(n);
}

}  // namespace

Exercise exercise() {
  const primitives::Tuning usual = usual_tuning(kHistogram);
  Variant made = primitive_variant("u8", "256 bins of u32", i64{16} * usual.block * usual.items);
  made.plan = build;
  made.inputs = {flat_input("x", ElementType::of<u8>())};
  made.params.push_back(block_param(kHistogram));
  made.params.push_back(chosen_param(kHistogram, "items", 1, 16));
  made.params.push_back(chosen_param(kHistogram, "blocks_per_sm", 1, 64));
  made.tunable = for_large_inputs({knob("items", {2, 4, 8}), knob("blocks_per_sm", {1, 2})});
  made.edges.push_back({{"n", 1000003}, {"block", 128}, {"items", 1}});  // Many tiles a block.
  return {"histogram", "A tuned histogram of bytes, against CUB", {made}};
}

}  // namespace lanewise::exercises::histogram
