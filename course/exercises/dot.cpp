#include <cmath>
#include <numeric>

#include "course/exercises/catalog.hpp"
#include "course/exercises/float_sums.hpp"

namespace lanewise::exercises::dot {
namespace {

constexpr u32 kBlock = 256;
constexpr u64 kMaxBlocks = 1024;
constexpr u32 kJoinWords = 3;

void build(PlanBuilder& plan, const std::string& kernel) {
  const bool locks = kernel == "with_lock";
  const u32 n = plan.number("n");
  const u32 spins = locks ? plan.number("spins") : 0;
  const u64 blocks = std::min(blocks_for(n, kBlock), kMaxBlocks);
  plan.require_loop_iterations(spins + n / (blocks * kBlock) + kBlock);

  // Whole numbers so small that every partial sum is exact, fused or not and in any order.
  const auto largest = static_cast<i64>(std::sqrt(kExactInFloat / std::max(n, 1U)));
  const auto a = plan.input<float>("a", n, random_integers(-largest, largest));
  const auto b = plan.input<float>("b", n, random_integers(-largest, largest));
  plan.output<float>("result", 1)[0] = std::inner_product(a.begin(), a.end(), b.begin(), 0.0F);
  plan.scratch<u32>("join", kJoinWords);

  const Defines defines{{"BLOCK", std::to_string(kBlock)}};
  const std::vector<Argument> args{"a", "b", "result", "join", n, spins};
  plan.clear(locks ? "join" : "result");
  plan.launch({"dot", kernel, defines}, {blocks}, {kBlock}, args);
  if (locks) plan.launch({"dot", "after_lock", defines}, {}, {kBlock}, args);
  plan.moves_bytes(2 * a.size_bytes());
}

Variant variant(std::string name, std::string summary, const std::string& kernel) {
  return {.name = std::move(name),
          .summary = std::move(summary),
          .params = {size_param("n", {.gpu = kExactInFloat, .cpu = 1 << 20}, kExactInFloat)},
          .plan = [=](PlanBuilder& plan) { build(plan, kernel); },
          .facts =
              [](const Observation& seen) {
                return Facts{fact("dot", seen.output<float>("result")[0])};
              },
          .edges = edge_sizes("n", kBlock),
          .compared_with = TimeComparison{TimeComparison::Kind::slowdown, "atomic"}};
}

}  // namespace

Exercise exercise() {
  Variant lock =
      variant("lock", "A shared tree; blocks joined under a compare-and-swap lock", "with_lock");
  lock.params.push_back(integer_param("spins", {50000}, 0, 100000));
  lock.edges.push_back({{"n", 100003}, {"spins", 0}});  // Every block takes the fallback.
  lock.edges.push_back({{"n", 100003}, {"spins", 1}});  // Some may.
  return {"dot",
          "A dot product, and three ways to join its blocks",
          {lock, variant("atomic", "A shared tree; blocks joined by atomic add", "with_atomic"),
           variant("shuffle", "A tree of shuffles; blocks joined by atomic add", "with_shuffles")}};
}

}  // namespace lanewise::exercises::dot
