#include <numeric>

#include "course/exercises/catalog.hpp"
#include "course/exercises/primitives.hpp"

namespace lanewise::exercises::scan {
namespace {

constexpr SizeDefaults kBlock{.gpu = 256, .cpu = 128};
constexpr SizeDefaults kItems{.gpu = 12, .cpu = 4};  // 16-byte loads a thread

void build(PlanBuilder& plan, bool inclusive) {
  const u32 n = plan.number("n");
  const auto x = plan.input<u32>("x", n, WordSource(plan.text("distribution"), n));
  const auto y = plan.output<u32>("y", n);
  if (inclusive) {
    std::inclusive_scan(x.begin(), x.end(), y.begin());
  } else {
    std::exclusive_scan(x.begin(), x.end(), y.begin(), 0U);
  }
  plan.baseline(inclusive ? LibraryJob::inclusive_sum : LibraryJob::exclusive_sum, {"x", "y"});
  launch_with_look_back(plan, {"scan", "scan", {{"INCLUSIVE", inclusive ? "1" : "0"}}},
                        4 * plan.number("block") * plan.number("items"), {"x", "y", "state", n});
  plan.moves_bytes(2 * x.size_bytes());
}

Variant variant(std::string name, std::string summary, bool inclusive) {
  Variant made =
      primitive_variant(std::move(name), std::move(summary), 4 * kBlock.gpu * kItems.gpu);
  made.plan = [=](PlanBuilder& plan) { build(plan, inclusive); };
  made.params.push_back(block_param(kBlock));
  made.params.push_back(items_param(kItems, 4, 32));
  made.params.push_back(device_param("pitch", {.gpu = 16, .cpu = 1}, 1, 32));
  add_look_back(made);
  return made;
}

}  // namespace

Exercise exercise() {
  return {"scan",
          "A tuned wrapping prefix sum in a single pass, against CUB",
          {variant("inclusive", "y[i] = x[0] + ... + x[i]", true),
           variant("exclusive", "y[i] = x[0] + ... + x[i - 1]", false)}};
}

}  // namespace lanewise::exercises::scan
