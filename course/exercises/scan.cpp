#include <numeric>

#include "course/exercises/catalog.hpp"
#include "course/exercises/primitives.hpp"

namespace lanewise::exercises::scan {
namespace {

void add_data(PlanBuilder& plan, bool inclusive) {
  const u32 n = plan.number("n");
  const auto x = plan.input<u32>("x", n, WordSource(plan.text("distribution"), n));
  const auto y = plan.output<u32>("y", n);
  if (inclusive) {
    std::inclusive_scan(x.begin(), x.end(), y.begin());
  } else {
    std::exclusive_scan(x.begin(), x.end(), y.begin(), 0U);
  }
  plan.baseline(inclusive ? LibraryJob::inclusive_sum : LibraryJob::exclusive_sum, {"x", "y"});
}

Variant variant(std::string name, std::string summary, Primitive primitive) {
  Variant made = single_pass_variant(primitive, std::move(name), std::move(summary), 32);
  made.plan = [=](PlanBuilder& plan) {
    plan.data([&] { add_data(plan, primitive == Primitive::inclusive_scan); });
    launch_single_pass(plan, primitive);
    plan.moves_bytes(2 * plan.buffer("x").bytes());
  };
  return made;
}

}  // namespace

Exercise exercise() {
  return {"scan",
          "A tuned wrapping prefix sum in a single pass, against CUB",
          {variant("inclusive", "y[i] = x[0] + ... + x[i]", Primitive::inclusive_scan),
           variant("exclusive", "y[i] = x[0] + ... + x[i - 1]", Primitive::exclusive_scan)}};
}

}  // namespace lanewise::exercises::scan
