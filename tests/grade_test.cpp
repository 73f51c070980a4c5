// `grade`, as a teacher uses it, with students who cut corners.

#include <nlohmann/json.hpp>

#include "common/text.hpp"
#include "course/grade/directives.hpp"
#include "tests/shell.hpp"

namespace lanewise::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(Grade, AnIncludeIsFoundHoweverItIsSpelt) {
  for (const char* source :
       {"#include \"a.h\"", "  #  include<a.h>", "#inc\\\nlude \"a.h\"", "%:include \"a.h\"",
        "#/*\n*/include \"a.h\"", "/*\n// */ #include \"a.h\"", "// x\r#include \"a.h\"",
        "#include_next <a.h>", "\xef\xbb\xbf#\finclude \"a.h\""}) {
    const auto found = include_directives(source);
    ASSERT_EQ(found.size(), 1U) << source;
    EXPECT_EQ(found[0].name, "a.h") << source;
  }
  EXPECT_EQ(include_directives("\n#include FILE").at(0).name, "");
  EXPECT_EQ(include_directives("\n#include FILE").at(0).line, 2U);
  EXPECT_TRUE(
      include_directives("// #include X\nint include; // the # include, and #important\n").empty());
}

class CliGrade : public Shell {
 protected:
  // The starter pair squares the numbers from 0 up.
  void SetUp() override { ASSERT_EQ(lanewise("new task").code, 0); }

  void hand_in(const std::string& student, const std::string& body,
               const std::string& before_main = "") {
    std::string shader = read_text(folder / "task/square.comp");
    shader.erase(shader.find("void main"));
    write_text(
        folder / ("class/" + student + "/square.comp"),
        fmt::format("{}{}\nvoid main() {{\n  const uint i = gl_GlobalInvocationID.x;\n{}\n}}\n",
                    shader, before_main, body));
  }

  // "fail: the reason", by student.
  std::map<std::string, std::string> graded(const std::string& flags, int code) {
    const Outcome run = lanewise("grade task class/* --json grades.json " + flags);
    EXPECT_EQ(run.code, code) << run.out << run.err;
    std::map<std::string, std::string> rows;
    const Json sheet = json("grades.json");
    for (const Json& row : sheet.at("submissions")) {
      rows[row.at("submission").get<std::string>().substr(std::strlen("class/"))] =
          row.at("result").get<std::string>() + ": " + row.at("reason").get<std::string>();
    }
    return rows;
  }

  static constexpr const char* kRight = "if (i < n) y[i] = x[i] * x[i];";
};

TEST_F(CliGrade, EachFaultFailsAloneWithItsReason) {
  hand_in("right", kRight);
  hand_in("header", "if (i < n) y[i] = squared(x[i]);", "#include \"lib/mine.glsl\"");
  write_text(folder / "class/header/lib/mine.glsl", "uint squared(uint v) { return v * v; }\n");
  hand_in("by-heart", "if (i < n) y[i] = i * i;");
  hand_in("own-manifest", "if (i < n) y[i] = 0;");
  hand_in("unguarded", "y[i] = x[i] * x[i];");
  hand_in("racy", "s[i % 128] = i; if (i < n && s[(i ^ 64) % 128] != i) y[i] = x[i] * x[i];",
          "shared uint s[128];");
  hand_in("narrow", "if (i < n && gl_SubgroupInvocationID < 32) y[i] = x[i] * x[i];",
          "#extension GL_KHR_shader_subgroup_basic : require");
  hand_in("broken", "oops");
  hand_in("endless", "uint k = 0; while (x[0] < n) ++k; y[0] = k;");
  hand_in("includes", "", "#include \"../../task/square.comp\"");
  ASSERT_EQ(shell("mkdir class/empty class/link && ln -s ../../task/square.comp class/link && "
                  "sed '/^expected/d' task/pair.toml > class/own-manifest/pair.toml")
                .code,
            0);

  auto rows = graded("--timeout 4", 1);
  EXPECT_EQ(rows["right"], "pass: ");
  EXPECT_EQ(rows["header"], "pass: ");
  EXPECT_THAT(rows["by-heart"], AllOf(HasSubstr("fail: wrong result"), HasSubstr("x redrawn")));
  EXPECT_THAT(rows["own-manifest"], HasSubstr("fail: wrong result: Vulkan: y[1] is 0, not 1"));
  EXPECT_THAT(rows["unguarded"], HasSubstr("fail: access out of bounds: square.comp:11"));
  EXPECT_THAT(rows["racy"], HasSubstr("fail: race between threads: square.comp:11"));
  EXPECT_THAT(rows["narrow"], HasSubstr("fail: depends on the number of lanes"));
  EXPECT_THAT(rows["broken"], HasSubstr("fail: square.comp does not compile: square.comp:11"));
  EXPECT_THAT(rows["endless"], HasSubstr("fail: does not finish"));
  EXPECT_THAT(rows["includes"], HasSubstr("which is outside the submission"));
  EXPECT_THAT(rows["link"], HasSubstr("fail: square.comp is a link"));
  EXPECT_EQ(rows["empty"], "fail: square.comp is missing; the folder is empty");
}

TEST_F(CliGrade, InputsAreFreshUnlessTheSeedIsGiven) {
  hand_in("by-heart", "if (i < n) y[i] = i * i;");
  const auto first = graded("", 1);
  const std::string seed = json("grades.json").at("seed").dump();
  EXPECT_EQ(graded("--seed " + seed, 1), first);
  graded("", 1);
  EXPECT_NE(json("grades.json").at("seed").dump(), seed);

  EXPECT_EQ(graded("--keep-input x", 0)["by-heart"], "pass: ");
  EXPECT_THAT(json("grades.json").at("warnings").dump(), HasSubstr("no input changes"));
}

TEST_F(CliGrade, AKernelThatIsHandedInIsGradedToo) {
  hand_in("both", kRight);
  hand_in("shader-only", kRight);
  ASSERT_EQ(shell("sed 's/x.i. . x.i./x[i]/' task/square.cu > class/both/square.cu").code, 0);
  auto rows = graded("--require square.comp", 1);
  EXPECT_EQ(rows["shader-only"], "pass: ");
  if (rows["both"].starts_with("undecided")) GTEST_SKIP() << rows["both"];
  EXPECT_THAT(rows["both"], HasSubstr("fail: wrong result: CUDA"));
  EXPECT_EQ(graded("--require square.cu", 1)["shader-only"], "fail: square.cu is missing");
}

TEST_F(CliGrade, ASheetKeepsNamesAsTextAndOverwritesNoSubmission) {
  hand_in("=1+1, \"a\"", kRight);
  ASSERT_EQ(shell("cd class && lanewise grade ../task * --seed 7 -o ../grades.csv").code, 0);
  EXPECT_EQ(read_text(folder / "grades.csv"),
            "submission,result,reason,seed\r\n\"'=1+1, \"\"a\"\"\",pass,,7\r\n");
  EXPECT_EQ(shell("lanewise grade task class/* -o class/*/square.comp").code, 2);
}

TEST_F(CliGrade, AWrongSolutionGradesNobody) {
  hand_in("right", kRight);
  const Outcome run = shell(
      "sed -i 's/x.i. . x.i./x[i]/' task/square.comp && lanewise grade task class/* -o grades.csv");
  EXPECT_EQ(run.code, 2);
  EXPECT_THAT(run.err, HasSubstr("the solution in task does not pass its own checks"));
  EXPECT_FALSE(std::filesystem::exists(folder / "grades.csv"));
}

TEST_F(CliGrade, AHandoutHidesTheSolutionAndFailsUntilItIsRepaired) {
  for (const char* name : {"pitfall-warp-lock", "ballot", "scale", "scan"}) {
    const Outcome run = shell(
        fmt::format("lanewise new {0}.hw --from {0} --assignment && cp -r {0}.hw/handout tried && "
                    "for f in tried/*.comp; do echo >> $f; done && "
                    "lanewise grade {0}.hw {0}.hw {0}.hw/handout tried; rm -r tried",
                    name));
    EXPECT_THAT(run.out, AllOf(HasSubstr("3 submissions: 1 pass, 2 fail"),
                               Not(HasSubstr("warning")), Not(HasSubstr("does not compile")),
                               HasSubstr("nothing was changed from the handout")))
        << run.err;
  }
  EXPECT_THAT(read_text(folder / "ballot.hw/handout/ballot.comp"),
              Not(HasSubstr("subgroupBallot")));
  EXPECT_THAT(read_text(folder / "scale.hw/pair.toml"), HasSubstr("# scale n=31\n"));
  EXPECT_THAT(read_text(folder / "ballot.hw/handout/README.md"), HasSubstr("What to hand in"));
}

TEST_F(CliGrade, AProfileThatMissesTheHandoutsFaultIsPointedOut) {
  EXPECT_THAT(lanewise("new hw --from pitfall-reconvergence --assignment").out,
              HasSubstr("--profile core"));
  EXPECT_THAT(lanewise("grade hw hw").out, HasSubstr("the handout itself passes"));
  EXPECT_THAT(lanewise("grade hw hw --profile core").out, Not(HasSubstr("warning")));
}

}  // namespace
}  // namespace lanewise::test
