#include "course/exercises/catalog.hpp"
#include "course/exercises/primitives.hpp"

namespace lanewise::exercises::compact {
namespace {

// Half of the elements are zero: the first half if sorted, and otherwise at random. All-equal has
// none.
std::span<const u32> add_input(PlanBuilder& plan, u32 n) {
  const std::string distribution = plan.text("distribution");
  const WordSource words(distribution, n);
  const bool sorted = distribution == "sorted";
  const bool all_kept = distribution == "all-equal";
  return plan.input<u32>("x", n, [&](Draw draw) {
    const bool kept =
        all_kept || (sorted ? draw.index >= n / 2 : (draw.bits * 0x9e3779b97f4a7c15) >> 63 == 1);
    return kept ? words(draw) : 0;
  });
}

void add_data(PlanBuilder& plan) {
  const u32 n = plan.number("n");
  const auto x = add_input(plan, n);
  const auto y =
      plan.output<u32>("y", x.size() - static_cast<std::size_t>(std::ranges::count(x, 0U)));
  for (std::size_t from = 0, to = 0; to < y.size(); ++from) {  // No branch to mispredict.
    y[to] = x[from];
    to += x[from] != 0 ? 1 : 0;
  }
  plan.buffer("y").count = n;
  plan.buffer("y").valid = "count";
  plan.output<u32>("count", 1)[0] = static_cast<u32>(y.size());
  plan.baseline(LibraryJob::keep_non_zero, {"x", "y", "count"});
}

void build(PlanBuilder& plan) {
  plan.data([&] { add_data(plan); });
  launch_single_pass(plan, Primitive::compact);
  plan.moves_bytes(plan.buffer("x").bytes() + plan.buffer("y").expected->size());
}

}  // namespace

Exercise exercise() {
  Variant made =
      single_pass_variant(Primitive::compact, "u32", "Keeps the non-zero elements, in order", 128);
  made.plan = build;
  made.facts = [](const Observation& seen) {
    return Facts{fact("kept", seen.output<u32>("count")[0]), scratch_fact(seen)};
  };
  return {"compact", "A tuned stream compaction in a single pass, against CUB", {made}};
}

}  // namespace lanewise::exercises::compact
