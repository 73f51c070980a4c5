#include "tests/one_launch.hpp"

#include "cli/languages.hpp"

namespace lanewise::test {

OpenDevice simulator(u32 width) {
  return {cli::languages(), {}, {.variation = {.width = width}, .budget = u64{1} << 40}};
}

Data OneLaunch::output_on(OpenDevice& device) const {
  const ElementType words = ElementType::of<u32>();
  Plan plan{.buffers = {{"in", words, input->size() / words.size, Role::input, input},
                        {"out", words, output_bytes / words.size, Role::output}}};
  plan.passes.emplace_back()[api] = Launch{code, grid, block, {"in", "out"}};
  const PlanRun run(device, plan);
  EXPECT_FALSE(run.has_findings(api)) << explain(run.result());
  return run.side(api)->runs().at(0).at(1);
}

}  // namespace lanewise::test
