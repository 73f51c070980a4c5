#include "common/text.hpp"
#include "course/lessons/lesson.hpp"
#include "report/page/charts.hpp"
#include "report/page/formats.hpp"
#include "report/page/sections.hpp"
#include "report/text/escape.hpp"
#include "tests/sample_results.hpp"
#include "tests/support.hpp"

namespace lanewise::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using RunFiles = std::vector<ResultsFile>;

TEST(Page, TheAnswerRanksOnlyWhatDiffersBeyondNoiseAndLaunch) {
  Result brief = timed_case("brief", 4, 2);
  brief.sides.cuda->launch_bound = true;
  Result unsure = timed_case("unsure", 100, 110);
  unsure.ratio->low = 0.9;
  const std::string text = page::markdown(RunFiles{
      run_on("A", {timed_case("slow", 100, 150), timed_case("quick", 100, 25),
                   timed_case("close", 100, 100.5), unsure, brief, failed_case("broken", "")})});
  EXPECT_THAT(
      text,
      AllOf(HasSubstr("5 of 6 cases identical"), HasSubstr("1 case failed"),
            HasSubstr("1 CUDA faster, 2 within 1% or the noise, 1 Vulkan faster"),
            HasSubstr("CUDA wins most at | Faster by |\n| --- | --: |\n| slow/plain | 1.50× |"),
            HasSubstr("Vulkan wins most at | Faster by |\n| --- | --: |\n| quick/plain | 4.00× |"),
            HasSubstr("Not ranked: 1 case so short")));
}

TEST(Page, ALessonsNaivePortIsNoFailureAndStandsBesideOtherDevices) {
  Result shown = failed_case("pitfall-round", "y is wrong");
  shown.variant = "naive";
  shown.status = Status::shown;
  const Result hidden{.exercise = "pitfall-round",
                      .variant = "naive",
                      .status = Status::not_shown,
                      .params = {{"n", 5}}};
  EXPECT_THAT(
      page::markdown(RunFiles{run_on("A", {shown, timed_case("a", 1, 1)}), run_on("B", {hidden})}),
      AllOf(HasSubstr("1 of 1 case identical"), HasSubstr("1 naive port, of which 1 went wrong"),
            HasSubstr("| pitfall-round (round() of a half) | shown | not-shown |"),
            HasSubstr("y is wrong"), HasSubstr("No case failed")));
}

TEST(Page, FilesShareAColumnIfTheyAreOneDevicesAndShareNoCase) {
  RunFiles files{run_on("A", {timed_case("a", 1, 1)}), run_on("B", {timed_case("a", 2, 2)}),
                 run_on("A", {timed_case("b", 1, 1)}), run_on("B", {timed_case("a", 3, 3)}),
                 run_on("A", {timed_case("c", 1, 1)})};
  files[3].path = "again.json";
  files[4].report.system.robust_buffers = true;
  std::vector<std::string> columns;
  for (const page::Column& column : page::Pool(files).columns)
    columns.push_back(fmt::format("{}: {}", column.title, column.files.size()));
  EXPECT_THAT(columns, ElementsAre("A: 2", "B · results.json: 1", "B · again.json: 1",
                                   "A, robust buffers: 1"));
}

TEST(Page, DevicesStandSideBySideWithTheirOwnRatiosAndNoGaps) {
  const std::string text =
      page::markdown(RunFiles{run_on("A", {timed_case("a", 10, 20), timed_case("b", 10, 10)}),
                              run_on("B", {timed_case("a", 70, 35)})});
  EXPECT_THAT(text, HasSubstr("| a/plain | 2.000 (1.996–2.004) | 10.00 µs | 20.00 µs | identical "
                              "| 0.500 (0.499–0.501) | 70.00 µs | 35.00 µs | identical |\n"));
  EXPECT_THAT(
      text,
      HasSubstr(
          "| b/plain | 1.000 (0.998–1.002, no difference) | 10.00 µs | 10.00 µs | identical |\n"));
}

TEST(Page, RatiosLieOnALogAxis) {
  const page::RatioAxis axis(page::Grid{.rows = {{{.figure = Interval{3, 2, 4}}}}});
  EXPECT_THAT(axis.mark({1, 0.25, 4}), AllOf(HasSubstr(R"(x1="6.00%" x2="94.00%")"),
                                             HasSubstr(R"(cx="50.00%")"), HasSubstr("neutral")));
  EXPECT_THAT(axis.mark({2, 2, 2}), AllOf(HasSubstr(R"(cx="72.00%")"), HasSubstr("cuda")));
  EXPECT_THAT(axis.mark({0.5, 0.5, 0.5}), AllOf(HasSubstr(R"(cx="28.00%")"), HasSubstr("vulkan")));
}

TEST(Page, AnOperationShowsItsOwnCostAndNotItsChains) {
  Result measured = timed_case("op-ballot", 100, 110, {{"type", "u32"}, {"mode", "latency"}});
  measured.facts = {fact("ns_per_op", 10.0, Api::cuda), fact("ns_per_op", 30.0, Api::vulkan),
                    fact("op_ratio", 3.0), list_fact("op_ratio_interval", std::array{2.9, 3.1})};
  Result cheap = timed_case("op-any", 100, 110, measured.params);
  cheap.facts = {fact("ns_per_op", -0.01, Api::cuda), fact("ns_per_op", 0.5, Api::vulkan)};
  EXPECT_THAT(
      page::markdown(RunFiles{run_on("A", {measured, cheap})}),
      AllOf(HasSubstr("| op-ballot/plain | u32 | latency | 3.000 (2.900–3.100) | 10 ns | 30 ns |"),
            HasSubstr("| too cheap | in the noise | 0.5 ns |"), Not(HasSubstr("1.100"))));
}

TEST(Page, ACostWhoseTimeDidNotDoubleIsNeitherShownNorRanked) {
  Result uneven = timed_case("op-ballot", 100, 110, {{"type", "u32"}, {"mode", "latency"}});
  uneven.facts = {fact("ns_per_op", 30.0, Api::vulkan), fact("doubling", 1.5, Api::vulkan),
                  fact("op_ratio", 3.0), list_fact("op_ratio_interval", std::array{2.9, 3.1})};
  EXPECT_THAT(page::markdown(RunFiles{run_on("A", {uneven})}),
              AllOf(HasSubstr("| in doubt |"), Not(HasSubstr("3.00")), Not(HasSubstr("30 ns"))));
}

std::vector<std::string> curves_in(std::vector<Result> results) {
  const RunFiles files{run_on("A", std::move(results))};
  const page::Blocks blocks = page::sweeps(page::Pool(files));
  std::vector<std::string> found;
  if (blocks.empty()) return found;
  for (const page::Block& block : std::get<page::Group>(blocks.back()).blocks) {
    const auto& curves = std::get<page::Curves>(block);
    found.push_back(
        fmt::format("{} at {}: {}", curves.param, curves.detail, curves.series[0].points.size()));
  }
  return found;
}

TEST(Page, ACurveVariesOneParam) {
  std::vector<Result> crossed;
  std::vector<Result> derived;
  for (const i64 n : {8, 0, 4}) {
    for (const i64 block : {32, 64})
      crossed.push_back(timed_case("a", 1, 2, {{"n", n}, {"block", block}}));
    derived.push_back(timed_case("a", 1, 2, {{"n", n}, {"block", 32}, {"half", n / 2}}));
  }
  EXPECT_THAT(curves_in(crossed), ElementsAre("n at block=32: 3", "n at block=64: 3"));
  EXPECT_THAT(page::html(RunFiles{run_on("A", crossed)}),
              Not(testing::ContainsRegex("[\",-](nan|inf)[\", ]")));
  EXPECT_THAT(curves_in(derived), ElementsAre());
  for (Result& result : derived) result.pair = "a";
  EXPECT_THAT(curves_in(derived), ElementsAre("n at block=32: 3"));
}

TEST(Page, CubsBandwidthFollowsFromItsTime) {
  Result result = timed_case("a", 100, 100);
  result.sides.cuda->gb_per_s = 500;
  result.sides.cuda->bandwidth_share = 0.5;
  result.baseline = BaselineResult{.time = Summary{125}};
  EXPECT_THAT(page::html(RunFiles{run_on("A", {result})}),
              HasSubstr("CUDA 500 GB/s, Library 400 GB/s; the limit is 1000 GB/s"));
}

TEST(Page, AFailureHasItsLanePicture) {
  const RunFiles files{run_on("A", {failed_case("a", "y is wrong")})};
  EXPECT_THAT(page::html(files),
              AllOf(HasSubstr("differs: y is wrong"), HasSubstr("Wrong lanes: 2, 4\"")));
  EXPECT_THAT(page::markdown(files), HasSubstr("`..X.X...` block 7 warp 3"));
}

TEST(Page, BarsCompareAnExercisesVariantsOnAGpuAlone) {
  RunFiles files{run_on("A", {timed_case("add-constant", 1720, 1720, {{"n", 9}}),
                              timed_case("add-constant", 10, 20, {{"n", 9}})})};
  files[0].report.results[0].variant = "one-thread";
  files[0].report.results[1].variant = "full-warps";
  EXPECT_THAT(page::html(files), AllOf(HasSubstr("one-thread <b>172× as slow</b>"),
                                       HasSubstr(R"(width:62.00%"></i>CUDA 1720.0 µs)"),
                                       HasSubstr(R"(width:0.72%"></i>Vulkan 20.00 µs)")));
  for (const Api api : kApis) files[0].report.system.devices[api]->kind = DeviceKind::cpu;
  EXPECT_THAT(page::html(files), Not(HasSubstr("as slow")));
}

TEST(Page, ALessonsPictureHas32LanesAndSaysWhoseItIs) {
  Result own{.exercise = "lane-map", .variant = "2d", .status = Status::identical};
  own.picture = {"Mine.", "<0>"};
  RunFiles files{run_on("A", {own})};
  EXPECT_THAT(page::html(files),
              AllOf(HasSubstr("Mine. (lane-map/2d; A)"), HasSubstr("&lt;0&gt;")));
  for (const Api api : kApis) files[0].report.system.devices[api]->subgroup_size = 8;
  EXPECT_THAT(page::html(files),
              AllOf(HasSubstr("a stored run on an NVIDIA"), Not(HasSubstr("Mine."))));
}

TEST(Page, WhatIsSimulatedSaysSoAndItsLinesReachEveryFormat) {
  RunFiles files{run_on("A", {simulated_race()})};
  for (const std::string& text : {page::html(files), page::markdown(files)}) {
    EXPECT_THAT(text, AllOf(HasSubstr("1 case failed"), HasSubstr("one-sided, simulated mismatch"),
                            HasSubstr(":12: writes it"), HasSubstr("tile = 1;")));
  }
  EXPECT_THAT(page::csv(files),
              HasSubstr("\"simulated: race: no barrier\",false,\"mismatch\",\"a.cu:12\"\r\n"));

  files[0].report.system.simulated = true;
  EXPECT_THAT(page::markdown(files),
              AllOf(HasSubstr("bit for bit (simulated)"), HasSubstr("Simulated on the CPU"),
                    Not(HasSubstr("µs"))));
  EXPECT_THAT(page::csv(files), HasSubstr(",true,\"mismatch\""));
}

TEST(Page, EveryExerciseHasItsLessonAndSourcesButAPairOfItsNameDoesNot) {
  std::vector<Result> results;
  for (const Exercise& exercise : catalog())
    results.push_back({.exercise = exercise.name,
                       .variant = exercise.variants[0].name,
                       .status = Status::skipped});
  const std::string html = page::html(RunFiles{run_on("A", results)});
  for (const Exercise& exercise : catalog()) {
    const std::string opening = split(lesson_of(exercise).teaches, '`')[0];
    EXPECT_NE(html.find(xml_escaped(opening)), std::string::npos) << exercise.name;
    EXPECT_NE(html.find(listing_of(exercise.variants[0]).shader.name), std::string::npos)
        << exercise.name;
  }
  for (Result& result : results) result.pair = "mine";
  EXPECT_THAT(page::html(RunFiles{run_on("A", results)}), Not(HasSubstr("<pre")));
}

TEST(Page, AUsersTextStaysTextInEveryFormat) {
  const std::string text = "=1+1 <img src=x> [a](b) | **c**\n# d \"e\"";
  Result timed = timed_case(text, 1, 2, {{text, text}});
  timed.pair = text;
  timed.notes = {remark(text)};
  timed.facts = {fact(text, text)};
  RunFiles files{run_on(text, {failed_case(text, text),
                               {.exercise = text, .status = Status::skipped, .reason = text}})};
  files[0].path = text;
  for (const i64 n : {1, 2, 3}) {
    timed.params[0].value = n;
    files[0].report.results.push_back(timed);
  }
  for (int more = 0; more < 6; ++more) files[0].report.results.push_back(failed_case(text, text));

  EXPECT_THAT(page::html(files), AllOf(HasSubstr("&lt;img src=x&gt;"), Not(HasSubstr("<img")),
                                       Not(HasSubstr("\"e\""))));
  for (const std::string& line : split(page::markdown(files), '\n')) {
    EXPECT_THAT(line, AllOf(Not(HasSubstr("<img")), Not(testing::StartsWith("# d"))));
    if (line.starts_with("<details>")) continue;  // Markdown does not read inside a line of HTML.
    EXPECT_THAT(line, AllOf(Not(HasSubstr("[a]")), Not(HasSubstr("**c")), Not(HasSubstr("(b) |"))));
  }
  EXPECT_THAT(page::csv(files),
              AllOf(HasSubstr("\"'=1+1 <img src=x> [a](b) | **c**\n# d \"\"e\"\"\","),
                    Not(testing::ContainsRegex("[,\n]\"?=1"))));
}

TEST(Escape, MarkdownKeepsPlainNamesLegibleAndLinksNothing) {
  EXPECT_EQ(markdown_escaped("op-shfl/u32 shared_kib=4: 1.5"), "op-shfl/u32 shared_kib=4: 1.5");
  EXPECT_EQ(markdown_escaped("    - _a_ `b` $c$"), R"(\- \_a\_ \`b\` \$c\$)");
  EXPECT_EQ(markdown_escaped("1. http://a www.b @c"), R"(1\. http\://a www\.b @&NoBreak;c)");
}

TEST(Escape, ACsvFieldIsNeverAFormula) {
  for (const std::string formula : {"=a", "+a", "-a", "@a", " =a", "\t=a"})
    EXPECT_EQ(csv_escaped(formula), "\"'" + formula + '"');
  EXPECT_EQ(csv_escaped("a=-1\r\xff"), "\"a=-1??\"");
}

}  // namespace
}  // namespace lanewise::test
