#include <bit>

#include "course/exercises/catalog.hpp"
#include "course/exercises/float_sums.hpp"

namespace lanewise::exercises::sum {
namespace {

constexpr u32 kBlock = 256;

std::span<const float> add_input(PlanBuilder& plan, u32 n, const std::string& distribution) {
  if (distribution == "ones") return plan.input<float>("x", n, [](Draw) { return 1; });
  if (distribution == "general") return plan.input<float>("x", n, random_reals(0, 1));
  const i64 largest = kExactInFloat / std::max(n, 1U);
  return plan.input<float>("x", n, random_integers(-largest, largest));
}

void build(PlanBuilder& plan, const std::string& kernel) {
  const u32 n = plan.number("n");
  const std::string distribution = plan.text("distribution");
  const u64 blocks = blocks_for(n, kBlock);
  const auto x = add_input(plan, n, distribution);
  const BoundedSum sum = bounded_sum(x, kernel == "atomic" ? n : blocks + std::countr_zero(kBlock));
  plan.output<float>("sum", 1)[0] = sum.value;
  if (distribution == "general")
    plan.buffer("sum").rule = {sum.bound, "atomics add in the order that they arrive"};
  plan.clear("sum");
  plan.launch({"sum", kernel, {{"BLOCK", std::to_string(kBlock)}}}, {blocks}, {kBlock},
              {"x", "sum", n});
}

Variant variant(std::string name, std::string summary, const std::string& kernel,
                const std::string& distribution) {
  const std::vector<Value> distributions{"ones", "exact", "general"};
  return {
      .name = std::move(name),
      .summary = std::move(summary),
      .params = {size_param("n", {.gpu = 1 << 20, .cpu = 1 << 20}, kExactInFloat),
                 choice_param("distribution", {distribution}, distributions)},
      .plan = [=](PlanBuilder& plan) { build(plan, kernel); },
      .facts =
          [](const Observation& seen) { return Facts{fact("sum", seen.output<float>("sum")[0])}; },
      .edges = crossed(edge_sizes("n", kBlock), "distribution",
                       distribution == "ones" ? distributions : std::vector<Value>{distribution}),
      .compared_with = TimeComparison{TimeComparison::Kind::speedup, "atomic"}};
}

}  // namespace

Exercise exercise() {
  return {
      "sum",
      "The sum of 2^20 floats, with fewer and fewer atomics",
      {variant("atomic", "One atomic an element", "atomic", "ones"),
       variant("shared-tree", "A tree in shared memory, and one atomic a block", "shared_tree",
               "ones"),
       variant("shuffle", "A tree of shuffles, and one atomic a block", "shuffle", "ones"),
       variant("exact-random", "Shuffles, on random whole numbers that sum exactly in any order",
               "shuffle", "exact"),
       variant("general-floats", "Shuffles, on floats whose sum depends on the order", "shuffle",
               "general")}};
}

}  // namespace lanewise::exercises::sum
