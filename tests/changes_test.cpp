#include "report/text/changes.hpp"

#include "tests/sample_results.hpp"
#include "tests/support.hpp"

namespace lanewise::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Kind = Change::Kind;

Report run_of(std::vector<Result> results) { return run_on("A", std::move(results)).report; }
Report taking(double vulkan_us) { return run_of({timed_case("a", 100, vulkan_us)}); }

std::vector<Kind> changes(const Report& before, const Report& after, double threshold = 0.05) {
  std::vector<Kind> kinds;
  for (const Change& change : compare_runs(before, after, threshold).changes)
    kinds.push_back(change.kind);
  return kinds;
}

TEST(Changes, ATimeMustPassTheThreshold) {
  EXPECT_THAT(changes(taking(100), taking(104.9)), IsEmpty());
  EXPECT_THAT(changes(taking(100), taking(105.1)), ElementsAre(Kind::slower));
  EXPECT_THAT(changes(taking(100), taking(94.9)), ElementsAre(Kind::faster));
  EXPECT_THAT(changes(taking(100), taking(119), 0.2), IsEmpty());
  EXPECT_TRUE(compare_runs(taking(100), taking(110), 0.05).has_regressed());
  EXPECT_FALSE(compare_runs(taking(110), taking(100), 0.05).has_regressed());
}

TEST(Changes, ATimeMustPassTheNoiseOfEitherRun) {
  EXPECT_THAT(changes(taking(100), taking(101.9), 0), IsEmpty());
  EXPECT_THAT(changes(taking(100), taking(102.1), 0), ElementsAre(Kind::slower));
  Report spread = taking(120);
  spread.results[0].sides.vulkan->time->iqr_us = 25;
  Report disturbed = taking(120);
  disturbed.system.self_ratio.vulkan = 0.8;
  for (const Report& noisy : {spread, disturbed}) {
    EXPECT_THAT(changes(taking(100), noisy), IsEmpty());
    EXPECT_THAT(changes(noisy, taking(100)), IsEmpty());
  }
}

TEST(Changes, ABusierMachineExcusesACpuDriverButNotAGpu) {
  Report before = taking(100);
  Report after = taking(200);
  after.system.copy_gb_per_s.vulkan = *before.system.copy_gb_per_s.vulkan / 2;
  EXPECT_THAT(changes(before, after), ElementsAre(Kind::slower));
  before.system.devices.vulkan->kind = after.system.devices.vulkan->kind = DeviceKind::cpu;
  EXPECT_THAT(changes(before, after), IsEmpty());
  after.results = taking(250).results;
  EXPECT_THAT(changes(before, after), ElementsAre(Kind::slower));
}

TEST(Changes, TwoDevicesAreComparedByVerdictAlone) {
  const Report other = run_on("B", {timed_case("a", 500, 500)}).report;
  const Comparison comparison = compare_runs(taking(100), other, 0.05);
  EXPECT_THAT(comparison.warnings, ElementsAre(HasSubstr("the devices differ")));
  EXPECT_EQ(comparison.compared_times, 0U);
  EXPECT_THAT(comparison.changes, IsEmpty());
  EXPECT_THAT(changes(taking(100), run_on("B", {failed_case("a", "")}).report),
              ElementsAre(Kind::new_failure));
}

TEST(Changes, OtherConditionsAndDriversAreWarnedOf) {
  Report after = taking(200);
  after.system.cache_flushed = false;
  after.system.devices.vulkan->driver = "2.0";
  const Comparison comparison = compare_runs(taking(100), after, 0.05);
  EXPECT_THAT(comparison.warnings,
              ElementsAre("the drivers differ: 1.0, then 2.0",
                          "the conditions differ: the defaults, then warm cache"));
  EXPECT_THAT(describe_comparison(comparison, {}), HasSubstr("Vulkan +100.0%, noise 3.0%"));
}

TEST(Changes, OnlyAFailureThatIsNewRegresses) {
  const Report failing = run_of({failed_case("a", "wrong")});
  EXPECT_THAT(changes(taking(100), failing), ElementsAre(Kind::new_failure));
  EXPECT_THAT(changes(run_of({}), failing), ElementsAre(Kind::new_failure));
  EXPECT_THAT(changes(failing, taking(100)), ElementsAre(Kind::fixed));
  EXPECT_THAT(changes(failing, failing), ElementsAre(Kind::still_failing));
  EXPECT_FALSE(compare_runs(failing, failing, 0.05).has_regressed());

  Report unportable = taking(100);
  unportable.results[0].portability = Portability{.portable = false};
  EXPECT_THAT(changes(taking(100), unportable), ElementsAre(Kind::new_failure));
  EXPECT_THAT(changes(unportable, failing), ElementsAre(Kind::new_failure));
  EXPECT_THAT(changes(unportable, taking(100)), ElementsAre(Kind::verdict));  // Not asked again.
}

TEST(Changes, ASkipFixesNothingAndAShownLessonBreaksNothing) {
  const auto with_status = [](Status status) {
    return run_of({{.exercise = "a", .variant = "plain", .status = status}});
  };
  EXPECT_THAT(changes(with_status(Status::error), with_status(Status::skipped)),
              ElementsAre(Kind::verdict));
  EXPECT_THAT(changes(with_status(Status::not_shown), with_status(Status::shown)),
              ElementsAre(Kind::verdict));
}

TEST(Changes, CasesAreMatchedByNameAndParams) {
  Result here = timed_case("a", 100, 100, {{"n", 1}, {"block", 2}});
  Result moved = timed_case("a", 100, 100, {{"block", 2}, {"n", 1}});
  here.pair = "old/a";
  moved.pair = "new/a";
  EXPECT_THAT(changes(run_of({here, here}), run_of({moved, moved})), IsEmpty());
  moved.params[0].value = 3;
  EXPECT_THAT(changes(run_of({here}), run_of({moved})), ElementsAre(Kind::removed, Kind::added));
  EXPECT_THAT(compare_runs(run_of({here}), run_of({moved}), 0).warnings,
              ElementsAre(HasSubstr("no case in common")));
}

TEST(Changes, AParamThatAnExerciseHasGainedDoesNotPartItsCases) {
  Report later = taking(110);
  later.results[0].params.push_back({"aligned", 1});
  EXPECT_THAT(changes(taking(100), later), ElementsAre(Kind::slower));
  EXPECT_THAT(changes(later, taking(100)), ElementsAre(Kind::faster));
}

TEST(Changes, ASimulatedMismatchIsAFailureUntilTheSimulatorPassesIt) {
  const Result racy = simulated_race();
  Result right = racy;
  right.simulated = SimulatedVerdict{.status = Status::identical};
  Result unlooked = racy;
  unlooked.simulated.reset();
  const auto change = [](const Result& was, const Result& is) {
    return compare_runs(run_on("A", {was}).report, run_on("A", {is}).report, 0.05).changes.at(0);
  };
  EXPECT_EQ(change(right, racy).kind, Change::Kind::new_failure);
  EXPECT_THAT(change(right, racy).cause, testing::HasSubstr("a.cu:12: writes it"));
  EXPECT_EQ(change(racy, right).kind, Change::Kind::fixed);
  EXPECT_EQ(change(racy, unlooked).kind, Change::Kind::verdict);
  Result alone = unlooked;  // as under --device sim
  alone.status = Status::mismatch;
  alone.findings = racy.simulated->findings;
  EXPECT_EQ(change(racy, alone).kind, Change::Kind::still_failing);
}

}  // namespace
}  // namespace lanewise::test
