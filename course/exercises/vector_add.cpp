#include "course/exercises/catalog.hpp"

namespace lanewise::exercises::vector_add {
namespace {

constexpr u32 kBlock = 256;

void build(PlanBuilder& plan, const std::string& kernel) {
  const u32 n = plan.number("n");
  const auto a = plan.input<float>("a", n, random_reals(-1, 1));
  const auto b = plan.input<float>("b", n, random_reals(-1, 1));
  const auto c = plan.output<float>("c", n);
  parallel_for(n, [&](std::size_t i) { c[i] = a[i] + b[i]; });
  plan.launch({"vector_add", kernel}, {blocks_for(n, kBlock)}, {kBlock}, {"a", "b", "c", n});
  plan.moves_bytes(3 * c.size_bytes());
}

Variant variant(const std::string& name, const std::string& summary) {
  return {.name = name,
          .summary = summary,
          .params = {size_param("n", {.gpu = 1 << 26, .cpu = 1 << 20})},
          .plan = [name](PlanBuilder& plan) { build(plan, name); },
          .edges = edge_sizes("n", kBlock),
          .inputs = {flat_input("a", ElementType::of<float>()),
                     flat_input("b", ElementType::of<float>())}};
}

}  // namespace

Exercise exercise() {
  return {"vector-add",
          "c = a + b: one instruction over many lanes",
          {variant("plain", "A thread for each element"),
           variant("shuffle", "Pairs of lanes trade operands by shuffle")}};
}

}  // namespace lanewise::exercises::vector_add
