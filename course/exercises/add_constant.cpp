#include "course/exercises/catalog.hpp"

namespace lanewise::exercises::add_constant {
namespace {

constexpr u32 kBlock = 256;
constexpr i32 kConstant = 5;
constexpr i64 kFewElements = 10;

void build(PlanBuilder& plan, const std::string& kernel, u32 block) {
  const u32 n = plan.number("n");
  const auto x = plan.input<i32>("x", n, [](Draw draw) { return draw.index; });
  plan.input<i32>("constant", 1, [](Draw) { return kConstant; });
  const auto y = plan.output<i32>("y", n);
  parallel_for(n, [&](std::size_t i) { y[i] = static_cast<i32>(i64{x[i]} + kConstant); });
  plan.output<u32>("lanes", 1)[0] = std::min(block, plan.width());
  plan.buffer("lanes").width_dependent = true;
  plan.launch({"add_constant", kernel}, {blocks_for(n, block)}, {block},
              {"x", "constant", "y", "lanes", n});
  plan.moves_bytes(2 * y.size_bytes());
}

Facts facts(const Observation& seen) {
  Facts found{fact("active_lanes", seen.output<u32>("lanes")[0])};
  if (seen.number("n") <= kFewElements) found.push_back(list_fact("y", seen.output<i32>("y")));
  return found;
}

Variant variant(std::string name, std::string summary, const std::string& kernel, u32 block) {
  Param n = size_param("n", {.gpu = 1 << 22, .cpu = 1 << 15});
  if (block == 1) {
    n.defaults = [large = n.defaults](const Device& device) {
      return std::vector<Value>{kFewElements, large(device)[0]};
    };
  }
  return {.name = std::move(name),
          .summary = std::move(summary),
          .params = {n},
          .plan = [=](PlanBuilder& plan) { build(plan, kernel, block); },
          .facts = facts,
          .edges = edge_sizes("n", kBlock),
          .compared_with = TimeComparison{TimeComparison::Kind::slowdown, "full-warps"}};
}

}  // namespace

Exercise exercise() {
  return {
      "add-constant",
      "Adds 5 to each int: the cost of one thread a block",
      {variant("one-thread", "N blocks of one thread", "add", 1),
       variant("full-warps", "Blocks of 256 threads", "add", kBlock),
       variant("broadcast", "One lane loads the constant for its warp", "add_broadcast", kBlock)}};
}

}  // namespace lanewise::exercises::add_constant
