// `report` and `compare` as a user runs them, and the page in a browser.

#include <unistd.h>

#include "common/text.hpp"
#include "tests/sample_results.hpp"
#include "tests/shell.hpp"

namespace lanewise::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class CliReport : public Shell {
 protected:
  void store(const std::string& file, std::vector<Result> results) {
    write_report(folder / file, run_on("A", std::move(results)).report);
  }

  void expect_refusal(const std::string& arguments, const std::string& cause) {
    const Outcome outcome = lanewise(arguments);
    EXPECT_EQ(outcome.code, 2) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
    EXPECT_EQ(outcome.out, "");
  }
};

TEST_F(CliReport, WritesEachFormatOfARealRunAndLabelsItsCpuTimes) {
  ASSERT_EQ(lanewise("run scale --json r.json").code, 0);
  for (const std::string file : {"r.html", "new/r.MD", "r.csv"})
    EXPECT_EQ(lanewise("report r.json -o " + file).code, 0);
  for (const char* file : {"r.html", "new/r.MD"}) {
    EXPECT_THAT(read_text(folder / file),
                AllOf(HasSubstr("1 of 1 case right by the reference, in Vulkan alone"),
                      HasSubstr("CUDA did not run"), HasSubstr("Vulkan (CPU)")));
  }
  const Outcome read = shell(R"py(python3 -c "
import csv, json
(row,) = csv.DictReader(open('r.csv'), strict=True)
time = json.load(open('r.json'))['results'][0]['vulkan']['median_us']
print(row['exercise'], row['cpu_driver'], repr(row['ratio']), float(row['vulkan_median_us']) == time)")py");
  EXPECT_EQ(read.out, "scale true '' True\n") << read.err;
  EXPECT_THAT(lanewise("compare r.json r.json").out,
              AllOf(HasSubstr("CPU driver"), HasSubstr("no change")));
}

TEST_F(CliReport, NeverOverwritesAnInput) {
  store("r.html", {});
  const std::string before = read_text(folder / "r.html");
  shell("ln -s r.html link.html");
  for (const std::string output : {"r.html", "link.html", "absent/../r.html"})
    expect_refusal("report r.html -o " + output, "would overwrite the input r.html");
  EXPECT_EQ(read_text(folder / "r.html"), before);
  expect_refusal("report r.html -o r.pdf", "end its name with .html, .md or .csv");
}

TEST_F(CliReport, CompareExitsOneOnASlowdownOrANewFailure) {
  store("old.json", {timed_case("a", 100, 100)});
  store("slow.json", {timed_case("a", 100, 110)});
  store("wrong.json", {failed_case("a", "y is wrong")});
  EXPECT_EQ(lanewise("compare old.json slow.json").code, 1);
  EXPECT_EQ(lanewise("compare slow.json old.json").code, 0);
  EXPECT_EQ(lanewise("compare old.json slow.json --threshold 11%").code, 0);
  EXPECT_EQ(lanewise("compare old.json slow.json --threshold 9").code, 1);
  const Outcome failure = lanewise("compare old.json wrong.json");
  EXPECT_EQ(failure.code, 1);
  EXPECT_THAT(failure.out, AllOf(HasSubstr("newly failing"), HasSubstr("y is wrong")));
  for (const std::string threshold : {"-1", "nan", "lots"})
    expect_refusal("compare old.json old.json --threshold=" + threshold, "--threshold cannot be");
}

TEST_F(CliReport, DamagedResultsGetOneRefusalThatNamesTheField) {
  store("good.json", {});
  const auto with_results = [](const std::string& results) {
    return R"({"schema": 1, "system": {"vulkan": {}}, "results": )" + results + "}";
  };
  const auto with_fields = [&](const std::string& fields) {
    return with_results(R"([{"exercise": "a", "variant": "b", "status": "identical", )" + fields +
                        "}]");
  };
  const std::vector<std::pair<std::string, std::string>> damaged{
      {"", "bad.json is damaged: parse error"},
      {"[1]", "is not lanewise's results"},
      {R"({"schema": 2})", "has schema 2, and this lanewise reads schema 1"},
      {R"({"schema": 1, "system": {}, "results": []})", "/system names no device"},
      {with_results("{}"), "/results must be a list"},
      {with_results("[7]"), "/results/0 must be an object"},
      {with_results(R"([{"exercise": "a", "variant": "b"}])"), "/results/0/status is missing"},
      {with_results(R"([{"status": "great"}])"), "/results/0/status is \"great\""},
      {with_results(std::string(100000, '[')), "nested too deeply"},
      {with_fields(R"("cuda": {"median_us": NaN})"), "parse error"},
      {with_fields(R"("cuda": {"median_us": 1e999})"), "number overflow"},
      {with_fields(R"("cuda": {"median_us": "1"})"), "/results/0/cuda/median_us must be a number"},
      {with_fields(R"("cuda": {"median_us": -1})"), "/results/0/cuda/median_us cannot be -1"},
      {with_fields(R"("cuda": {"median_us": 1, "samples": -1})"), "samples must be a whole number"},
      {with_fields(R"("ratio": {"value": 3, "low": 1, "high": 2})"), "/results/0/ratio must have"},
      {with_fields(R"("findings": [{}])"), "cannot both be identical and have findings"}};
  write_text(folder / "kept.md", "kept");
  for (const auto& [text, cause] : damaged) {
    write_text(folder / "bad.json", text);
    expect_refusal("report good.json bad.json -o kept.md", cause);
    expect_refusal("compare good.json bad.json", cause);
  }
  EXPECT_EQ(read_text(folder / "kept.md"), "kept");
}

Result operation(const std::string& name, const std::string& type, std::optional<double> ratio) {
  Result result = timed_case(name, 1, 1, {{"type", type}, {"mode", "latency"}});
  if (ratio)
    result.facts = {fact("op_ratio", *ratio),
                    list_fact("op_ratio_interval", std::array{*ratio, *ratio})};
  return result;
}

TEST_F(CliReport, ThePageSortsAndFiltersInChromiumWithNothingElseOnItsConsole) {
  if (!has_chromium()) GTEST_SKIP() << kNoChromium;
  store("r.json", {operation("op-all", "f32", 10), operation("op-any", "u32", {}),
                   operation("op-ballot", "f32", 0.5), operation("op-shuffle", "u32", 9),
                   failed_case("</script><script>console.log(1)</script>", "")});
  const std::string stored = shell_word(std::filesystem::absolute("docs/results"));
  ASSERT_EQ(lanewise(fmt::format("report r.json {}/*.json -o r.html", stored)).code, 0);
  EXPECT_THAT(
      driven("r.html", "tests/drive_page.js"),
      ElementsAre("focusable: true", "ascending: op-ballot op-shuffle op-all op-any (4 of 4 rows)",
                  "descending: op-all op-shuffle op-ballot op-any (4 of 4 rows)",
                  "as run: op-all op-any op-ballot op-shuffle (4 of 4 rows)",
                  "filtered: op-all op-ballot (2 of 4 rows)", "fits a phone: true",
                  "off a phone's screen: "));
}

TEST_F(CliReport, ATracesPageStepsThroughAWarpOnAPhone) {
  if (!has_chromium()) GTEST_SKIP() << kNoChromium;
  ASSERT_EQ(shell("lanewise new p --from puzzle-tree/solution && echo '// </script><img src=x>' "
                  ">>p/tree.comp && "
                  "lanewise trace p --api vulkan -o t.html")
                .code,
            0);
  EXPECT_THAT(driven("t.html", "tests/drive_trace.js"),
              ElementsAre("Step 1: 32 lanes, t becomes", "after the barrier: 64 set",
                          "last: 1 lanes, Stored to sums", "back by a key: true", "images: 0",
                          "fits a phone: true"));
}

}  // namespace
}  // namespace lanewise::test
