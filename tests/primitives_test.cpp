// Scan, compaction, histogram and sort, beyond their edge sizes.

#include <rapidcheck.h>

#include <algorithm>
#include <numeric>

#include "common/run/plan_run.hpp"
#include "common/run/run_case.hpp"
#include "course/exercises/primitives.hpp"
#include "course/exercises/stable_sort.hpp"
#include "course/selection/selection.hpp"
#include "primitives/schedule/shipped.hpp"
#include "tests/support.hpp"

namespace lanewise::test {
namespace {

Status passing() { return opened().system().has_both() ? Status::identical : Status::one_sided; }

Plan plan_of(const Case& request, const Device& device, InputArrays files = {}) {
  PlanBuilder builder(device, request.params, request.seed, std::move(files));
  match_variants({request.name()}).front().variant->plan(builder);
  return std::move(builder).finish();
}

Result outcome(const Plan& plan) { return PlanRun(opened(), plan).result(); }

// How many elements a block takes, with the device's default tuning.
i64 tile_of(const Case& request) {
  const auto number = [&](const char* name) { return whole_number(request.params, name); };
  if (request.exercise == "sort")
    return number("warps") * opened().device().subgroup_size * number("items");
  const i64 per_item = request.exercise == "scan" ? 4 : request.exercise == "histogram" ? 16 : 1;
  return number("block") * number("items") * per_item;
}

class DevicePrimitive : public testing::TestWithParam<const char*> {
 protected:
  void TearDown() override {
    EXPECT_THAT(opened().backend(Api::vulkan)->take_validation_messages(), testing::IsEmpty());
  }

  // With the tuning of the default size, whose tile is the largest.
  static Case sized(i64 n, const Settings& changes = {}) {
    Case request = case_of(GetParam());
    request.params = with(with(request.params, {{"n", n}}), changes);
    return request;
  }
  static i64 tile() { return tile_of(case_of(GetParam())); }
};

TEST_P(DevicePrimitive, IsRightAtRandomSizesNearATilesEdge) {
  const std::vector<Value> distributions{"uniform", "all-equal", "sorted", "low-entropy"};
  const RandomStream random(1, GetParam());
  for (std::size_t plan_run = 0; plan_run < 24; ++plan_run) {
    const i64 past_edge = plan_run % 2 == 0 ? static_cast<i64>(plan_run / 2 % 3) - 1
                                            : random[2 * plan_run].integer(2, tile() - 2);
    Case request = sized(random[2 * plan_run + 1].integer(1, 6) * tile() + past_edge,
                         {{"distribution", distributions[plan_run / 6]}});
    request.seed = plan_run;
    const Result result = run_case(opened(), request);
    EXPECT_EQ(result.status, passing()) << "seed " << plan_run << ": " << explain(result);
  }
}

// All ones is also what the sort pads its last tile with, and zero what compaction does.
TEST_P(DevicePrimitive, IsRightOnExtremeValues) {
  const Case request = sized(2 * tile() + 5);
  const ElementType type = match_variants({GetParam()}).front().variant->inputs.front().type;
  const auto n = static_cast<std::size_t>(2 * tile() + 5);
  for (const std::size_t one_in : {std::size_t{1}, std::size_t{3}, n + 1}) {
    Bytes bytes(n * type.size);
    for (std::size_t i = 0; i < bytes.size(); ++i)
      bytes[i] = (i / type.size + 1) % one_in == 0 ? std::byte{0xff} : std::byte{0};
    const Result result = outcome(
        plan_of(request, opened().device(), {{"x", {type, {n}, std::make_shared<Bytes>(bytes)}}}));
    EXPECT_EQ(result.status, passing()) << one_in << ": " << explain(result);
  }
}

TEST_P(DevicePrimitive, IsRightWithEitherOrderOfTiles) {
  for (const i64 ticket : {0, 1}) {
    const Result result = run_case(opened(), sized(9 * tile() + 1, {{"ticket", ticket}}));
    EXPECT_EQ(result.status, passing()) << explain(result);
  }
}

TEST_P(DevicePrimitive, FoldsAGridThatIsTooWideIntoRows) {
  if (std::string_view(GetParam()) == "histogram") GTEST_SKIP() << "its grid does not grow with n";
  Device narrow = opened().device();
  narrow.max_grid.x = 7;
  const Plan plan = plan_of(sized(22 * tile() + 1), narrow);
  const Pass& first_tiled = plan.passes.at(plan.passes.size() > 2 ? 2 : 1);  // after any histogram
  EXPECT_EQ(first_tiled.vulkan->grid, (Dim3{6, 4}));
  EXPECT_EQ(outcome(plan).status, passing());
}

TEST_P(DevicePrimitive, KeepsItsScratchMemoryWithinItsBound) {
  const double bound = std::string_view(GetParam()).starts_with("sort") ? 110 : 2;
  EXPECT_LE(std::stod(fact_text(run_case(opened(), sized(1 << 18)), "scratch_percent")), bound);
}

TEST_P(DevicePrimitive, GivesTheSameBitsAThousandTimes) {
  LANEWISE_REQUIRE_SIDE(Api::cuda);
  for (const i64 n : {i64{1000}, tile() + 1, 37 * tile() - 1, i64{1000003}, i64{5000011}}) {
    Plan plan = plan_of(sized(n), opened().device());
    plan.runs = n > 2000000 ? 40 : 240;
    plan.baseline.reset();
    const Result result = outcome(plan);
    EXPECT_EQ(result.status, Status::identical) << n << ": " << explain(result);
  }
}

INSTANTIATE_TEST_SUITE_P(Each, DevicePrimitive,
                         testing::Values("scan/inclusive", "scan/exclusive", "compact", "histogram",
                                         "sort/keys", "sort/pairs"),
                         [](const auto& test) { return identifier(test.param); });

TEST(DevicePrimitives, WorkWithOver65535Workgroups) {
  std::vector<Case> cases{case_of("compact", {"n=8388737", "block=128", "items=1"})};
  if (!opened()
           .device()
           .is_cpu()) {  // Minutes on a CPU, where the folded grids above stand in for them.
    cases.push_back(case_of("scan/inclusive", {"n=33555000", "block=128", "items=1"}));
    cases.push_back(case_of("sort/pairs", {"n=16777999", "warps=8", "items=1", "last_scale=1"}));
  }
  for (const Case& request : cases) {
    const Plan plan = plan_case(request, opened().device());
    EXPECT_GT(plan.passes.back().vulkan->grid.volume(), 65535U);
    const Result result = outcome(plan);
    EXPECT_EQ(result.status, passing()) << explain(result);
  }
}

TEST(DevicePrimitives, EveryWayOfRankingIsStable) {
  for (const char* rank : {"rank=ballot", "rank=atomics"}) {
    for (const char* distribution : {"distribution=uniform", "distribution=low-entropy"}) {
      const Result result =
          run_case(opened(), case_of("sort/pairs", {"n=100003", distribution, rank}));
      EXPECT_EQ(result.status, passing()) << explain(result);
    }
  }
}

Result sorted(const std::vector<u32>& keys, Case request) {
  request.params = with(request.params, {{"n", static_cast<i64>(keys.size())}});
  const Array x{ElementType::of<u32>(), {keys.size()}, data_of(keys)};
  return outcome(plan_of(request, opened().device(), {{"x", x}}));
}

// Those passes are copies. Without tickets, a CPU driver runs late tiles beside early ones, which
// then look back at statuses that this pass has not yet written.
TEST(DevicePrimitives, SortsKeysThatAgreeInAnyOfTheirBytes) {
  const RandomStream random(1, "keys");
  for (const u32 mask : {0xffff00ffU, 0xff00ffffU, 0x0000ffffU, 0xff0000ffU, 0x00ff0000U}) {
    std::vector<u32> keys(100003);
    for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = random[i].word() | ~mask;
    const Result result = sorted(keys, case_of("sort/pairs", {"ticket=0"}));
    EXPECT_EQ(result.status, passing()) << mask << ": " << explain(result);
  }
}

// In each tile only one pair of lanes shares a digit, and `disorder` serves the higher first.
TEST(DevicePrimitives, RankingByAtomicsNoticesAnyLaneOutOfTurn) {
  const std::size_t width = opened().device().subgroup_size;
  const Case request = case_of("sort/pairs", {"disorder=1"});
  const auto tile = static_cast<std::size_t>(tile_of(request));
  std::vector<u32> keys;
  for (std::size_t lower = 0; lower < width; lower += 2) {
    for (const std::size_t higher : {lower + 1, width - 1}) {
      const std::size_t start = keys.size();
      for (std::size_t i = 0; i < tile; ++i) keys.push_back(static_cast<u32>(i % 256));
      keys[start + width + higher] = keys[start + width + lower];
    }
  }
  const Result result = sorted(keys, request);
  EXPECT_EQ(result.status, passing()) << explain(result);
}

// With few values of the low bytes, some warps hold one value alone and skip the check of the
// order, while others hold the step from one value to the next.
TEST(DevicePrimitives, KeysKeepTheOrderOfEarlierPassesWhereThereIsOne) {
  const RandomStream random(1, "keys");
  for (const u32 mask : {0xffffff0fU, 0xffff0303U, 0xff010307U}) {
    for (const char* n : {"n=100003", "n=1000"}) {
      const Case request = case_of("sort/keys", {n, "disorder=1"});
      std::vector<u32> keys(whole_number(request.params, "n"));
      for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = random[i].word() & mask;
      const Result result = sorted(keys, request);
      EXPECT_EQ(result.status, passing()) << mask << ": " << explain(result);
    }
  }
}

TEST(DevicePrimitives, SortsATileInPartsThatDoNotDivideIt) {
  const Result result =
      run_case(opened(), case_of("sort/pairs", {"n=100003", "items=7", "parts=3"}));
  EXPECT_EQ(result.status, passing()) << explain(result);
}

// Each size leaves a different number of tiles apart, after the paired ones.
TEST(DevicePrimitives, SortsPairsWithALargerLastTile) {
  const i64 tile = i64{8} * 4 * opened().device().subgroup_size;
  for (const i64 n : {4 * tile - 1, 4 * tile, 9 * tile + 1, 11 * tile + 5}) {
    const Result result = run_case(
        opened(), case_of("sort/pairs", {fmt::format("n={}", n), "warps=8", "items=4",
                                         "last_scale=2", "silent=3", "spins=2", "one_block=0"}));
    EXPECT_EQ(result.status, passing()) << explain(result);
  }
}

TEST(Primitives, TheSortsTileFollowsTheInputAndTheBlock) {
  Device gpu = nominal_device();
  gpu.sm_count = 100;
  const auto tuning = [&](std::vector<std::string> sets) {
    const Selection chosen({.what = {"sort/pairs"}, .sets = std::move(sets)});
    const Settings params = chosen.cases(gpu).front().params;
    return to_string(*find(params, "items")) + " x" + to_string(*find(params, "last_scale"));
  };
  EXPECT_EQ(tuning({"n=2^24"}), "30 x2");
  EXPECT_EQ(tuning({"n=2^10"}), "8 x1");
  EXPECT_EQ(tuning({"n=2^24", "warps=32"}), "22 x1");  // all that fits in 48 KiB
  EXPECT_EQ(tuning({"n=2^24", "parts=1"}), "30 x1");
  EXPECT_EQ(tuning({"n=2^10", "items=5"}), "5 x1");
}

// An exercise reads tuning/ as it runs, and the library has it built in.
TEST(Primitives, TheLibraryHasTheExercisesParamsOnEveryCard) {
  using enum Primitive;
  const std::map<std::string, Primitive> variants{{"reduce/u32", reduce_u32},
                                                  {"reduce/f32", reduce_f32},
                                                  {"scan/inclusive", inclusive_scan},
                                                  {"scan/exclusive", exclusive_scan},
                                                  {"compact", compact},
                                                  {"histogram", histogram},
                                                  {"sort/keys", sort_keys},
                                                  {"sort/pairs", sort_pairs}};
  std::set<std::string> cards{"an unknown card"};
  for (const primitives::TunedParam& param : primitives::tuned_params()) cards.emplace(param.card);
  Device gpu = nominal_device();
  gpu.sm_count = 132;
  for (const std::string& card : cards) {
    gpu.name = card;
    for (const auto& [name, primitive] : variants) {
      for (const u32 n : {1000U, 1U << 20, (1U << 25) - 1, 1U << 25, 1U << 28}) {
        const Selection chosen({.what = {name}, .sets = {fmt::format("n={}", n)}});
        const Settings params = chosen.cases(gpu).front().params;
        const primitives::Tuning tuning = shipped_tuning(primitive, n, hardware_of(gpu));
        for (const primitives::Choice& choice : choices_of(primitive)) {
          EXPECT_EQ(tuning.*choice.field, whole_number(params, choice.name))
              << card << ": " << name << " n=" << n << ' ' << choice.name;
        }
      }
    }
  }
}

TEST(DevicePrimitives, OneBlockSortsASmallInputInOneLaunch) {
  const i64 width = opened().device().subgroup_size;
  for (const i64 n : {width + 1, 100 * width - 3, 150 * width}) {
    for (const char* how : {"distribution=uniform", "distribution=low-entropy", "disorder=1"}) {
      const Plan plan =
          plan_case(case_of("sort/pairs", {fmt::format("n={}", n), how}), opened().device());
      EXPECT_EQ(plan.passes.size(), 1U) << n;
      EXPECT_EQ(outcome(plan).status, passing()) << n << ' ' << how;
    }
  }
}

// Their tiles follow the size, and one tile needs no clear.
TEST(DevicePrimitives, SmallInputsAreRightWithTheirOwnTuning) {
  for (const char* name : {"reduce/f32", "scan/exclusive", "compact", "histogram", "sort/keys"}) {
    for (const char* n : {"n=1", "n=1025", "n=12288", "n=12289"}) {
      const Result result = run_case(opened(), case_of(name, {n}));
      EXPECT_EQ(result.status, passing()) << explain(result);
    }
  }
}

TEST(DevicePrimitives, ValuesFollowTheirKeysWheneverTheyAreLoaded) {
  for (const char* early : {"early=0", "early=1"}) {
    const Result result = run_case(opened(), case_of("sort/pairs", {"n=100003", early}));
    EXPECT_EQ(result.status, passing()) << explain(result);
  }
}

TEST(DevicePrimitives, RankingByMatchNeedsItsFeature) {
  const Result result = run_case(opened(), case_of("sort/pairs", {"n=100003", "rank=match"}));
  const bool has_feature = opened().device().features.contains("subgroupPartitionedNV");
  EXPECT_EQ(result.status, has_feature ? passing() : Status::skipped) << explain(result);
}

TEST(Primitives, TheReferenceSortEqualsTheStandardLibrarys) {
  EXPECT_TRUE(rc::check([](std::vector<u32> keys, u32 mask) {
    for (u32& key : keys) key = key * 0x9e3779b9 & mask;
    std::vector<u32> order(keys.size());
    std::iota(order.begin(), order.end(), 0);
    std::vector<u32> sorted(keys.size());
    std::vector<u32> values(keys.size());
    stable_sort({keys, order}, {sorted, values});
    std::ranges::stable_sort(order, {}, [&](u32 i) { return keys[i]; });
    std::ranges::sort(keys);
    RC_ASSERT(sorted == keys);
    RC_ASSERT(values == order);
  }));
}

}  // namespace
}  // namespace lanewise::test
