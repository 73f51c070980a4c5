// What a verdict says of the lines that ran, and of the elements that were written.

#include "tests/searched_pair.hpp"

#include <nlohmann/json.hpp>

namespace lanewise::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class CliCoverage : public SearchedPair {
 protected:
  // "s.comp:3", with a ~ for a line that ran in part.
  std::vector<std::string> never_ran() {
    std::vector<std::string> lines;
    const Json results = json("r.json");
    for (const Json& line : results["results"][0]["coverage"]["never_ran"]) {
      lines.push_back(fmt::format(
          "{}:{}{}", std::filesystem::path(line["file"].get<std::string>()).filename().string(),
          line["line"].get<int>(), line["partly"] == true ? "~" : ""));
    }
    return lines;
  }
};

TEST_F(CliCoverage, LinesThatNeverRanAreNamedOnBothSides) {
  const std::string body = R"(if (i >= n) return;
uint v = x[i];
if (v > 500)
  v = v * 7;
if (v == 999) y[i + n] = 1; else y[i] = v;
if (kOff)
  y[i] = 0;
if (v > 700)
  return;
y[i] += 1;)";
  write({body, "typedef unsigned uint; constexpr bool kOff = false; " + body, "128",
         "type = 'u32', fill = 'iota'"});
  simulated(0);
  // nvcc gives both arms of line 5 one place.
  EXPECT_THAT(never_ran(), ElementsAre("s.cu:4", "s.comp:4", "s.comp:5~", "s.comp:9"));
  const Json coverage = json("r.json")["results"][0]["coverage"];
  EXPECT_EQ(coverage["lines"].get<int>() - coverage["lines_ran"].get<int>(), 4);
}

TEST_F(CliCoverage, AnyCopyOfALineAndAnyCaseCounts) {
  write({.shader = "if (i >= n) return; y[i] = f(0) + f(1);\nif (n == 1)\ny[i] = 5;",
         .n = "{ value = 2, min = 1 }",
         .x = "type = 'u32', fill = 0"});
  edit("s/s.comp", "#line 1\n",
       "#line 20\nuint f(uint v) { if (v + x[0] == 0) return 3; else return 4; }\n#line 1\n");
  simulated(0, "--search 0");
  EXPECT_THAT(never_ran(), ElementsAre("s.comp:3"));
  simulated(0);
  EXPECT_THAT(never_ran(), ElementsAre());
}

TEST_F(CliCoverage, ItSaysHowMuchOfAnOutputWasWritten) {
  write({.shader = "if (i < 3) y[2 * i] = 0;", .y = "type = 'u32', count = 'n', fill = 0"});
  EXPECT_THAT(lanewise("check s --search 0").out, HasSubstr("written: 3 of 200 elements of y"));
  write({.shader = "uint unset; if (i < 5) y[i] = unset;"});
  EXPECT_EQ(simulated(1).coverage.value().outputs.at(0).written, 5U);
}

TEST_F(CliCoverage, LcovAndTheReportHaveTheLines) {
  edit("p/square.comp", "x[i] * x[i];", "x[i] * x[i];\n  if (n < 5)\n    y[i] = 0;  // <b>");
  ASSERT_EQ(lanewise("check p --set n=1000,10 --coverage c.info --json r.json").code, 0);
  const std::string source = std::filesystem::canonical(folder / "p/square.comp").string();
  EXPECT_THAT(read_text(folder / "c.info"),
              AllOf(HasSubstr("SF:" + source + "\n"), HasSubstr("DA:11,1\nDA:12,0\n")));
  ASSERT_EQ(lanewise("report r.json -o r.html").code, 0);
  EXPECT_THAT(read_text(folder / "r.html"),
              AllOf(HasSubstr(R"(<span class="never"><i>  12 ✗ </i>    y[i] = 0;  // &lt;b&gt;)"),
                    HasSubstr("never ran: p/square.comp:12")));
  EXPECT_EQ(lanewise("check p --coverage p/square.cu").code, 2);
  EXPECT_EQ(lanewise("check p --coverage r.json --json r.json").code, 2);
}

}  // namespace
}  // namespace lanewise::test
