// What each exercise must show, read from the device.

#include <map>

#include "common/run/run_case.hpp"
#include "tests/support.hpp"

namespace lanewise::test {
namespace {

Result checked(const std::string& what, const std::vector<std::string>& sets = {}) {
  Result result = run_case(opened(), case_of(what, sets));
  EXPECT_TRUE(result.ran() && result.findings.empty()) << explain(result);
  return result;
}

std::string at_this_width(const std::map<u32, std::string>& by_width) {
  return by_width.at(opened().device().subgroup_size);
}

i64 number(const Result& result, const std::string& name, Api api) {
  return std::stoll(fact_text(result, name, api));
}

TEST(DeviceFacts, AddConstantUsesOneLaneOfEachWarp) {
  const Result result = checked("add-constant/one-thread");
  EXPECT_EQ(fact_text(result, "y"), "[5 6 7 8 9 10 11 12 13 14]");
  EXPECT_EQ(fact_text(result, "active_lanes"), "1");
}

TEST(DeviceFacts, LaneMapLocatesThreadFiveThree) {
  const Result result = checked("lane-map/2d");
  EXPECT_EQ(fact_text(result, "thread"), "[5 3 0]");
  EXPECT_EQ(fact_text(result, "index"), "53");
  EXPECT_EQ(fact_text(result, "warp"), at_this_width({{4, "13"}, {8, "6"}, {16, "3"}, {32, "1"}}));
  EXPECT_EQ(fact_text(result, "lane"), at_this_width({{4, "1"}, {8, "5"}, {16, "5"}, {32, "21"}}));
}

TEST(DeviceFacts, PartialWarpsWasteLanes) {
  std::string seen;
  for (const char* block : {"32", "33", "96", "100", "256", "1024"}) {
    const Result result = checked("partial-warp", {std::string("block=") + block, "n=2000"});
    seen += fact_text(result, "warps") + "/" + fact_text(result, "wasted_lanes") + " ";
  }
  EXPECT_EQ(seen, at_this_width({{4, "8/0 9/3 24/0 25/0 64/0 256/0 "},
                                 {8, "4/0 5/7 12/0 13/4 32/0 128/0 "},
                                 {16, "2/0 3/15 6/0 7/12 16/0 64/0 "},
                                 {32, "1/0 2/31 3/0 4/28 8/0 32/0 "}}));
}

TEST(DeviceFacts, ActiveMaskOfAPartialWarp) {
  const Result result = checked("active-mask/partial");
  EXPECT_EQ(fact_text(result, "last_mask", Api::vulkan),
            at_this_width({{4, "0x7"}, {8, "0x07"}, {16, "0x07ff"}, {32, "0x000007ff"}}));
}

TEST(DeviceFacts, BallotOfOddElements) {
  const Result result = checked("ballot/alternating", {"n=1001"});
  EXPECT_EQ(fact_text(result, "first_mask"),
            at_this_width({{4, "0xa"}, {8, "0xaa"}, {16, "0xaaaa"}, {32, "0xaaaaaaaa"}}));
  EXPECT_EQ(fact_text(result, "total"), "500");
}

TEST(DeviceFacts, WarpReduceSumsOneToTheWidth) {
  EXPECT_EQ(fact_text(checked("warp-reduce/shuffle-down"), "first_sum"),
            at_this_width({{4, "10"}, {8, "36"}, {16, "136"}, {32, "528"}}));
}

TEST(DeviceFacts, AlignedBranchesDoNotDiverge) {
  EXPECT_EQ(fact_text(checked("divergence/paths", {"paths=4", "n=512"}), "paths_in_warp"), "4");
  EXPECT_EQ(fact_text(checked("divergence/aligned", {"n=512"}), "paths_in_warp"), "1");
}

TEST(DeviceFacts, InvertHasItsGridAndNoErrors) {
  const Result result = checked("invert/ballot");
  EXPECT_EQ(fact_text(result, "grid"), "[120 68]");
  EXPECT_EQ(fact_text(result, "errors"), "0");
  EXPECT_EQ(fact_text(result, "bright_pixels"), "1036800");
}

TEST(DeviceFacts, ScaleCountsItsExcessThreads) {
  const Result result = checked("scale");
  EXPECT_EQ(fact_text(result, "grid"), "[63 63]");
  EXPECT_EQ(fact_text(result, "excess_threads"), "16064");
}

TEST(DeviceFacts, EverySumOfOnesIsTwoToTheTwenty) {
  for (const char* variant : {"sum/atomic", "sum/shared-tree", "sum/shuffle"}) {
    EXPECT_EQ(fact_text(checked(variant), "sum"), "1048576") << variant;
  }
}

TEST(DeviceFacts, FloatReduceIsTheSameAtEveryWidth) {
  const Result result = checked("reduce/f32", {"n=1000003", "block=256", "items=4", "blocks=7"});
  EXPECT_EQ(std::get<double>(std::get<Value>(result.facts.at(0).value)), 499673.03125);
}

TEST(DeviceFacts, SpillsShowInBothCompilersFigures) {
  LANEWISE_REQUIRE_SIDE(Api::cuda);
  const Result few = checked("spill/pressure", {"live=16", "n=128"});
  const Result many = checked("spill/pressure", {"live=384", "n=128"});
  const Result indexed = checked("spill/indexed", {"n=128"});
  EXPECT_EQ(number(few, "spill_store_bytes", Api::cuda), 0);
  EXPECT_GT(number(many, "spill_store_bytes", Api::cuda), 0);
  for (const Api api : kApis) {
    EXPECT_GT(number(many, "registers", api), number(few, "registers", api));
    EXPECT_EQ(number(few, "stack_bytes", api), 0);
    EXPECT_EQ(number(indexed, "stack_bytes", api), 64);
  }
}

TEST(DeviceFacts, OccupancyByHandEqualsTheApi) {
  LANEWISE_REQUIRE_SIDE(Api::cuda);
  for (const auto& [variant, limit] :
       {std::pair{"warps", "warps"}, {"registers", "registers"}, {"shared", "shared memory"}}) {
    const Result result = checked(std::string("occupancy/") + variant);
    EXPECT_EQ(fact_text(result, "limited_by", Api::cuda), limit);
    EXPECT_EQ(number(result, "calculated_blocks", Api::cuda),
              number(result, "api_blocks", Api::cuda))
        << variant;
    EXPECT_LE(number(result, "observed_blocks", Api::cuda), number(result, "api_blocks", Api::cuda))
        << variant;
  }
}

TEST(DeviceFacts, TheBaselineIsCheckedAndSaysWhichCodeRan) {
  LANEWISE_REQUIRE_SIDE(Api::cuda);
  const Result result = checked("reduce/u32", {"n=100000"});
  ASSERT_TRUE(result.baseline);
  EXPECT_EQ(result.baseline->name, "cub::DeviceReduce::Sum");
  EXPECT_THAT(result.baseline->build, testing::MatchesRegex("CUB [0-9.]+, sm_[0-9]+"));
}

}  // namespace
}  // namespace lanewise::test
