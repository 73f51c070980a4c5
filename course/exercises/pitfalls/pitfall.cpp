#include "course/exercises/pitfalls/pitfall.hpp"

#include <algorithm>

namespace lanewise::pitfalls {

Pass& Port::launch(PlanBuilder& plan, const std::string& kernel, Dim3 grid, Dim3 block,
                   const std::vector<Argument>& args) const {
  const auto side = [&](const std::string& path) {
    return Launch{embedded_code(path, kernel, {}), grid, block, args};
  };
  return plan.launch(
      {side("cuda/kernels/pitfalls/" + file + ".cu"),
       side("shaders/pitfalls/" + file + (naive ? ".naive.comp" : ".portable.comp"))});
}

Exercise exercise_of(const Pitfall& pitfall) {
  std::string file = pitfall.name;
  std::ranges::replace(file, '-', '_');
  const auto variant = [&](std::string name, std::string summary, bool naive) {
    return Variant{.name = std::move(name),
                   .summary = std::move(summary),
                   .plan = std::bind(pitfall.plan, std::placeholders::_1, Port{file, naive}),
                   .naive = naive};
  };
  return {.name = "pitfall-" + pitfall.name,
          .summary = pitfall.summary,
          .variants = {variant("naive", "The port as one would first write it", true),
                       variant("portable", "The port that is right everywhere", false)},
          .runs_by_default = false,
          .family = Family::lesson};
}

std::span<u32> accumulator(PlanBuilder& plan, const std::string& name, std::size_t count,
                           u32 first) {
  plan.input<u32>(name, count, [=](Draw) { return first; });
  const auto expected = plan.overwritten<u32>(name);
  std::ranges::fill(expected, first);
  return expected;
}

}  // namespace lanewise::pitfalls
