// The op-* family: that its chains cannot be right by accident, and how a cost is worked out.

#include <cstdlib>
#include <set>

#include "common/run/compile_ahead.hpp"
#include "common/run/run_case.hpp"
#include "common/text.hpp"
#include "course/exercises/ops/operation.hpp"
#include "course/exercises/shuffle_rules.hpp"
#include "course/selection/selection.hpp"
#include "tests/support.hpp"

namespace lanewise::test {
namespace {

// Each operation with each of its types, on a device of 32 lanes.
std::vector<Case> throughput_cases() {
  return Selection({.what = {"op-*"}, .sets = {"mode=throughput", "rounds=8", "steps=16"}})
      .cases(nominal_device());
}

Bytes expected(const Case& request, const char* buffer) {
  const Plan plan = plan_case(request, nominal_device());
  return *plan.buffers[index_of(plan.buffers, buffer)].expected;
}

TEST(Ops, OneWrongStepAnywhereChangesTheResult) {
  for (const ops::Operation& operation : ops::table()) {
    const auto result_with_fault_at = [&](const Value& type, int faulty_step) {
      ops::Operation faulty = operation;
      faulty.reference = [&, step = std::make_shared<int>(0)](const ops::Warp& warp,
                                                              std::span<u64> results) {
        operation.reference(warp, results);
        if ((*step)++ == faulty_step) results[1] ^= 1;
      };
      PlanBuilder builder(nominal_device(),
                          {{"type", type}, {"mode", "latency"}, {"rounds", 64}, {"steps", 16}}, 1);
      ops::exercise_of(faulty).variants.front().plan(builder);
      return *builder.buffer("y").expected;
    };
    for (const Value& type : operation.types) {
      const Bytes right = result_with_fault_at(type, -1);
      for (const int step : {1, 500, 1024})
        EXPECT_NE(result_with_fault_at(type, step), right)
            << operation.name << " " << to_string(type) << " " << step;
    }
  }
}

// Only those that are the same operation under two names may agree.
TEST(Ops, NoTwoOperationsHaveTheSameResult) {
  std::map<std::pair<Bytes, std::string>, std::set<std::string>> by_result;
  for (const Case& request : throughput_cases())
    by_result[{expected(request, "y"), to_string(request.params)}].insert(request.exercise);
  std::set<std::set<std::string>> alike;
  for (const auto& [result, names] : by_result) {
    if (names.size() > 1) alike.insert(names);
  }
  const std::set<std::set<std::string>> same_by_definition{
      {"op-all", "op-any"},  // Each has operands that leave the vote to the same one lane.
      {"op-shuffle-xor", "op-quad-swap-diagonal"},
      {"op-syncwarp", "op-quad-swap-horizontal"},
      {"op-atomic-shared", "op-atomic-shared-aggregated", "op-atomic-global",
       "op-atomic-global-aggregated"}};
  EXPECT_EQ(alike, same_by_definition);
}

TEST(Ops, ShufflesKeepToCudasEdges) {
  EXPECT_EQ(shuffle_source(Shuffle::down, 29, 3, 32, 32), 29U);
  EXPECT_EQ(shuffle_source(Shuffle::up, 10, 3, 8, 32), 10U);
  EXPECT_EQ(shuffle_source(Shuffle::index, 10, ~0U, 8, 32), 15U);
  EXPECT_EQ(shuffle_source(Shuffle::butterfly, 10, 8, 8, 32), 2U);
  EXPECT_EQ(shuffle_source(Shuffle::butterfly, 2, 8, 8, 32), 2U);
  EXPECT_EQ(shuffle_source(Shuffle::down, 1, 8, 32, 8), 1U);
  EXPECT_EQ(shuffle_source(Shuffle::down, 1, 64, 128, 128), 65U);
}

TEST(Ops, TheCostLeavesOutTheLaunchAndTheLoop) {
  // 1,000 steps: a launch of 3 or 7 us, a loop of 5 ns a step, and an operation of 10 or 25.
  const auto side = [](Api api, double launch, double operation) {
    ObservedSide made{api};
    for (const double time : {5 + operation, 2 * (5 + operation), 5.0, 10.0})
      made.samples.emplace_back(12, std::vector{launch + time});
    return made;
  };
  const Device device = nominal_device();
  const Settings params{{"mode", "latency"}, {"rounds", 100}, {"steps", 10}};
  const Result result{
      .facts = match_variants({"op-shuffle"})
                   .front()
                   .variant->facts(
                       {device, params, {side(Api::cuda, 3, 10), side(Api::vulkan, 7, 25)}})};
  EXPECT_EQ(fact_text(result, "ns_per_op", Api::cuda), "10");
  EXPECT_EQ(fact_text(result, "ns_per_op", Api::vulkan), "25");
  EXPECT_EQ(fact_text(result, "op_ratio"), "2.5");
  EXPECT_EQ(fact_text(result, "doubling", Api::vulkan), "2");
  EXPECT_EQ(fact_text(result, "caution"), "absent");

  ObservedSide uneven = side(Api::vulkan, 7, 25);
  uneven.samples[1] = Rounds(12, {7.0 + 45});
  const Result doubted{
      .facts = match_variants({"op-shuffle"}).front().variant->facts({device, params, {uneven}})};
  EXPECT_EQ(fact_text(doubted, "doubling", Api::vulkan), "1.5");
  EXPECT_THAT(fact_text(doubted, "caution"), testing::HasSubstr("in doubt"));
}

TEST(DeviceOps, CompilingAheadLeavesNothingForTheCasesToCompile) {
  const auto cases = Selection({.what = {"op-rotate"}, .timed = true}).cases(opened().device());
  const TempFolder folder;
  const auto before = environment("XDG_CACHE_HOME");
  ::setenv("XDG_CACHE_HOME", (folder / "").c_str(), 1);
  const auto entries = [&] {
    return std::distance(std::filesystem::directory_iterator(folder / "lanewise/code"), {});
  };
  compile_ahead(opened(), cases);
  const int sides = opened().system().has_both() ? 2 : 1;
  EXPECT_EQ(entries(), 5 * sides);  // one for each type
  for (Case request : cases) {
    request.timed = false;
    EXPECT_TRUE(run_case(opened(), request).ran());
  }
  EXPECT_EQ(entries(), 5 * sides);
  ::setenv("XDG_CACHE_HOME", before.value_or("").c_str(), 1);
}

TEST(DeviceOps, AtLeast24RunAndHaveACost) {
  std::set<std::string> ran;
  for (const NamedVariant& named : match_variants({"op-*"})) {
    if (!ran.contains(named.exercise->name) && run_case(opened(), case_of(named.name())).ran())
      ran.insert(named.exercise->name);
  }
  EXPECT_GE(ran.size(), 24U);
  Case timed = case_of("op-shuffle-xor");
  timed.timed = true;
  EXPECT_NE(fact_text(run_case(opened(), timed), "ns_per_op", Api::vulkan), "absent");
}

}  // namespace
}  // namespace lanewise::test
