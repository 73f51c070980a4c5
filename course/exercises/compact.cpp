#include "course/exercises/catalog.hpp"
#include "course/exercises/primitives.hpp"

namespace lanewise::exercises::compact {
namespace {

constexpr SizeDefaults kBlock{.gpu = 256, .cpu = 128};
constexpr SizeDefaults kItems{.gpu = 48, .cpu = 8};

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

void build(PlanBuilder& plan) {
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
  launch_with_look_back(plan, {"compact", "compact"}, plan.number("block") * plan.number("items"),
                        {"x", "y", "state", "count", n});
  plan.moves_bytes(x.size_bytes() + y.size_bytes());
}

}  // namespace

Exercise exercise() {
  Variant made =
      primitive_variant("u32", "Keeps the non-zero elements, in order", kBlock.gpu * kItems.gpu);
  made.plan = build;
  made.facts = [](const Observation& seen) {
    return Facts{fact("kept", seen.output<u32>("count")[0]), scratch_fact(seen)};
  };
  made.params.push_back(block_param(kBlock));
  made.params.push_back(items_param(kItems, 1, 128));
  made.params.push_back(device_param("pitch", {.gpu = 16, .cpu = 1}, 1, 32));
  add_look_back(made);
  return {"compact", "A tuned stream compaction in a single pass, against CUB", {made}};
}

}  // namespace lanewise::exercises::compact
