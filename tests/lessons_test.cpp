// The pitfalls, and `explain` and `new --from` for every exercise.

#include <cstring>
#include <map>

#include "common/course/lesson.hpp"
#include "common/report/side_by_side.hpp"
#include "common/run/run_case.hpp"
#include "common/run/selection.hpp"
#include "common/text.hpp"
#include "tests/shell.hpp"

namespace lanewise::test {
namespace {

using testing::AllOf;
using testing::AnyOf;
using testing::HasSubstr;
using testing::Not;

// What the lessons' text says of the device under test.
std::map<std::string, Status> promised_statuses() {
  const bool on_cpu = opened().device().is_cpu();
  const auto shown_if = [](bool shown) { return shown ? Status::shown : Status::not_shown; };
  std::map<std::string, Status> statuses{{"ballot-word", Status::not_shown}};
  for (const char* name : {"inactive-lane", "compensation", "warp-lock", "vec3", "sum-order",
                           "modulo", "round", "pow"})
    statuses[name] = Status::shown;
  for (const char* name : {"32-lanes", "shuffle-edge", "barrier", "group-count"})
    statuses[name] = shown_if(on_cpu);
  for (const char* name : {"fusing", "division", "sqrt", "denormals"})
    statuses[name] = shown_if(!on_cpu);
  statuses["partial-subgroup"] = shown_if(!opened().device().linear_lanes);
  statuses["lane-index"] =
      shown_if(!opened().device().linear_lanes && opened().device().subgroup_size > 4);

  return statuses;
}

TEST(DeviceLessons, EachNaivePortGoesWrongWhereItsTextSays) {
  const auto promised = promised_statuses();
  for (const NamedVariant& named : match_variants({"pitfall-*/naive"})) {
    const Result result = run_case(opened(), case_of(named.name()));
    EXPECT_THAT(result.status, AnyOf(Status::shown, Status::not_shown)) << explain(result);
    EXPECT_EQ(result.findings.empty(), result.status == Status::not_shown) << explain(result);
    const auto promise = promised.find(result.exercise.substr(std::strlen("pitfall-")));
    if (promise != promised.end()) {
      EXPECT_EQ(result.status, promise->second) << explain(result);
    }
  }
}

TEST(DeviceLessons, PicturesAreOfTheDevicesOwnLanes) {
  const u32 width = opened().device().subgroup_size;
  std::string every_fourth;
  for (u32 lane = 0; lane < width; lane += 4) every_fourth += ".X..";
  EXPECT_EQ(run_case(opened(), case_of("divergence/paths", {"paths=4", "n=256"})).picture.at(2),
            "path  1  " + every_fourth);

  const Picture map = run_case(opened(), case_of("lane-map/2d")).picture;
  EXPECT_EQ(std::stoul(map.at(1 + 3).substr(std::size_t{3} * 5, 3)), 53 / width);

  const Picture steps = run_case(opened(), case_of("warp-reduce/steps")).picture;
  u64 sum = 0;
  for (std::size_t lane = 0; lane < width; ++lane)
    sum += std::stoul(steps.at(1).substr(3 * lane, 3));
  EXPECT_EQ(steps.back(), fmt::format("{:3}  <- offset 1", sum));

  const Result ballot = run_case(opened(), case_of("ballot/random", {"n=1024"}));
  EXPECT_EQ(std::to_string(std::ranges::count(ballot.picture.at(1), 'X')),
            fact_text(ballot, "first_count"));
}

TEST(Lessons, EveryExerciseHasItsTextAndBothSources) {
  for (const Exercise& exercise : catalog()) {
    const Lesson lesson = lesson_of(exercise);
    EXPECT_THAT(lesson.teaches, testing::EndsWith(".")) << exercise.name;
    EXPECT_THAT(lesson.differs, testing::EndsWith(".")) << exercise.name;
    EXPECT_EQ(lesson.shows_on.empty(), !exercise.variants.front().naive) << exercise.name;
    const Listing listing = listing_of(exercise.variants.back());
    EXPECT_THAT(listing.kernel.text, HasSubstr("__global__")) << exercise.name;
    EXPECT_THAT(listing.shader.text, testing::StartsWith("#version")) << exercise.name;
  }
}

TEST(Lessons, EveryCommandToTrySelectsItsExercise) {
  for (const Exercise& exercise : catalog()) {
    const std::vector<std::string> words = split(lesson_of(exercise).command, ' ');
    ASSERT_THAT(words.at(1), AnyOf("run", "check")) << exercise.name;
    SelectionOptions options{.what = {words.at(2)}};
    for (std::size_t i = 3; i < words.size(); ++i) {
      if (words[i - 1] == "--set") options.sets.push_back(words[i]);
    }
    EXPECT_EQ(Selection(options).cases(nominal_device()).at(0).exercise, exercise.name);
  }
}

TEST(SideBySide, LikeLinesAreLevelAndNothingIsCutOff) {
  const Source left{"a.cu", "sum += x[i];\nreturn " + std::string(100, 'w') + ";\n"};
  const Source right{"b.comp", "#version 450\nsum += x[i];\n"};
  const std::string wide = side_by_side(left, right, {.columns = 120});
  EXPECT_THAT(split(wide, '\n').at(2),
              testing::MatchesRegex(R"(sum \+= x\[i\]; +\| sum \+= x\[i\];)"));
  EXPECT_EQ(std::ranges::count(wide, 'w'), 100);
  for (const std::string& line : split(wide, '\n')) EXPECT_LE(line.size(), 120U);
  EXPECT_THAT(side_by_side(left, right, {.columns = 80}),
              AllOf(HasSubstr("\nb.comp\n  #version"), Not(HasSubstr("|"))));
}

using CliLessons = Shell;

TEST_F(CliLessons, AShownFaultPassesAndAnOverLimitOneIsNotSubmitted) {
  EXPECT_EQ(
      lanewise("check pitfall-group-count pitfall-ballot-word --json r.json --junit r.xml").code,
      0);
  const Result refused = report("r.json").results.at(0);
  EXPECT_EQ(refused.findings.at(0).kind, FindingKind::over_limit);
  EXPECT_FALSE(refused.sides.vulkan);
  EXPECT_THAT(read_text(folder / "r.json"),
              AllOf(HasSubstr(R"("status": "shown")"), HasSubstr(R"("status": "not-shown")")));
  EXPECT_THAT(read_text(folder / "r.xml"), HasSubstr(R"(failures="0" errors="0")"));
}

TEST_F(CliLessons, ThePortablePortsPassAtVulkansMinimums) {
  const Outcome run = lanewise("check 'pitfall-*/portable' --portability --profile core");
  EXPECT_EQ(run.code, 0);
  EXPECT_THAT(run.out, HasSubstr("21 cases: 21 one-sided; 21 portable\n"));
}

TEST_F(CliLessons, ExplainRunsTheLessonAndReadsWithoutADeviceToo) {
  EXPECT_THAT(shell("COLUMNS=160 lanewise explain pitfall-barrier").out,
              AllOf(testing::ContainsRegex(R"(__syncwarp\(\); +\|   subgroupBarrier\(\);)"),
                    HasSubstr("naive: shown")));
  const Outcome alone = shell("VK_DRIVER_FILES=/nonexistent lanewise explain ballot");
  EXPECT_EQ(alone.code, 0);
  EXPECT_THAT(alone.out, AllOf(HasSubstr("subgroupBallot"), HasSubstr("Nothing was run")));
  for (const char* wrong :
       {"explain balot", "explain 'op-*'", "explain", "new x --from 'pitfall-*'"}) {
    EXPECT_EQ(lanewise(wrong).code, 2) << wrong;
  }
}

TEST_F(CliLessons, ACopiedLessonFailsUntilItIsRepaired) {
  ASSERT_EQ(lanewise("new mine --from pitfall-barrier").code, 0);
  EXPECT_EQ(lanewise("check mine").code, 1);
  EXPECT_EQ(
      shell("sed -i s/subgroupBarrier/barrier/ mine/*.comp && lanewise check mine --portability")
          .code,
      0);
  EXPECT_EQ(lanewise("new mine --from pitfall-barrier").code, 2);
}

TEST_F(CliLessons, EveryExerciseCopiesOutAsAPairThatPasses) {
  std::string script;
  std::size_t copies = 0;
  for (const Exercise& exercise : catalog()) {
    if (exercise.name.starts_with("op-") && exercise.name != "op-inclusive-scan") continue;
    const Variant& variant = exercise.variants.at(exercise.variants.front().naive ? 1 : 0);
    script +=
        fmt::format("lanewise new copies/{0} --from {0}/{1} && ", exercise.name, variant.name);
    ++copies;
  }
  EXPECT_THAT(shell(script + "lanewise check copies/*").out,
              HasSubstr(fmt::format("{0} cases: {0} one-sided\n", copies)));
}

TEST_F(CliLessons, ACopyThatHoldsAtOneWidthIsSkippedAtAnother) {
  ASSERT_EQ(shell("lanewise new ballot --from ballot && lanewise new sort --from sort").code, 0);
  EXPECT_THAT(shell("LP_NATIVE_VECTOR_WIDTH=512 lanewise check ballot sort").out,
              HasSubstr("2 cases: 2 skipped"));
}

}  // namespace
}  // namespace lanewise::test
