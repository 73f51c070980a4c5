// `grade`, as a teacher uses it, with students who cut corners.

#include <nlohmann/json.hpp>

#include "common/text.hpp"
#include "course/grade/directives.hpp"
#include "course/grade/submission.hpp"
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
  void SetUp() override {
    ASSERT_EQ(lanewise("new task").code, 0);
    write_text(folder / "task/assignment.toml", "require = 'square.comp'\n");
  }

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
    const Outcome run = lanewise("grade task class/* --search 0 --json grades.json " + flags);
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
  ASSERT_EQ(shell("cd class && lanewise grade ../task * --search 0 --seed 7 -o ../grades.csv").code,
            0);
  EXPECT_EQ(
      read_text(folder / "grades.csv"),
      "submission,result,reason,seed,points,max_points\r\n\"'=1+1, \"\"a\"\"\",pass,,7,1,1\r\n");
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
                    "lanewise grade {0}.hw {0}.hw {0}.hw/handout tried --search 0; rm -r tried",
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
  ASSERT_EQ(lanewise("new hw --from pitfall-reconvergence --assignment").code, 0);
  EXPECT_THAT(lanewise("grade hw hw --profile desktop --search 0").out,
              HasSubstr("the handout itself passes"));
  EXPECT_THAT(lanewise("grade hw hw --search 0").out,
              AllOf(HasSubstr("core profile"), Not(HasSubstr("warning"))));
}

TEST_F(CliGrade, NoFileOfTheTeachersStandsInForOneThatIsMissing) {
  hand_in("lazy", kRight);
  std::filesystem::remove(folder / "task/assignment.toml");
  EXPECT_EQ(graded("", 1)["lazy"], "fail: square.cu is missing");
}

TEST_F(CliGrade, WorkIsFoundAsStudentsHandItInOrElseIsUndecided) {
  hand_in("right", kRight, "/*\n#include \"../old.glsl\"\n*/");
  hand_in("wrong", "if (i < n) y[i] = 0;");
  ASSERT_EQ(
      shell(R"sh(set -e; mv class/right/square.comp good; mv class/wrong/square.comp bad; cd class
rmdir *; put() { mkdir -p "$(dirname "$2")"; cp ../$1 "$2"; }
put good nested/hw3/Square.COMP; put bad nested/hw3/old/square.comp; put bad nested/hw3/._square.comp
put good 'numbered/square (1).comp.txt'; put good lee_12_345_square-2.comp
put good two/square.comp; put bad 'two/square (1).comp'
mkdir wide inner; iconv -t UTF-16 <../good >wide/square.comp
zip -qr zipped.zip nested; zip -qj inner/hw.zip ../good wide/square.comp
zip -qjP secret locked.zip wide/square.comp; head -c 99 zipped.zip >cut.zip
python3 -c "
from zipfile import *
with ZipFile('climbs.zip', 'w') as z: z.writestr('../../square.comp', 'x')
with ZipFile('bomb.zip', 'w', ZIP_DEFLATED, compresslevel=1) as z: z.writestr('square.comp', bytes(65 << 20))"
put good $'\xd5\xc5/square.comp'; put bad $'\xc0\xee/square.comp')sh")
          .code,
      0);
  auto rows = graded("--lanes 32", 1);
  for (const char* right : {"nested", "numbered", "lee_12_345_square-2.comp", "wide", "inner",
                            "zipped.zip", R"(\xd5\xc5)"})
    EXPECT_EQ(rows[right], "pass: ") << right;
  EXPECT_THAT(rows[R"(\xc0\xee)"], HasSubstr("fail: wrong result"));
  for (const auto& [name, why] : {std::pair{"two", "several files could be square.comp"},
                                  {"locked.zip", "it has a password"},
                                  {"cut.zip", "it is damaged"},
                                  {"climbs.zip", "outside its folder"},
                                  {"bomb.zip", "unpacks to over 64 MiB"}})
    EXPECT_THAT(rows[name], AllOf(testing::StartsWith("undecided: "), HasSubstr(why))) << name;
}

TEST(Grade, CanvasFilesOfOneStudentAreOneSubmission) {
  const TempFolder folder;
  std::vector<std::string> files;
  for (const char* name : {"ada_1_70_k.cu", "ada_1_71_k.comp", "ada_2_72_k.cu"})
    write_text(files.emplace_back(folder / name), name);
  const std::vector<Submission> all = submissions_in(files);
  ASSERT_EQ(all.size(), 2U);
  EXPECT_EQ(read_source(HandedIn(all[0]).find({"k.comp"}).value().path), "ada_1_71_k.comp");
  EXPECT_FALSE(HandedIn(all[1]).find({"k.comp"}));
}

TEST_F(CliGrade, CasesHavePointsAndAHiddenOneKeepsItsSecret) {
  write_text(folder / "task/pair.toml",
             read_text(folder / "task/pair.toml") + "[limits]\nwrites = 1\n");
  write_text(folder / "task/assignment.toml", R"(require = 'square.comp'
case = [{ name = 'whole blocks', points = 2.5, set.n = 256, limits = false },
        { name = 'secret', points = 4, set.n = 77, limits = false, hidden = true },
        { name = 'cost', points = 3, set.n = 128 }])");
  hand_in("serial", "if (i == 0) for (uint k = 0; k < n; ++k) y[k] = x[k] * x[k];");
  hand_in("unguarded", "y[i] = x[i] * x[i];");
  auto rows = graded("--lanes 32 --feedback notes --gradescope scores", 1);
  EXPECT_THAT(rows["serial"],
              HasSubstr("one thread writes buffers 128 times, and the limit on `writes` is 1"));
  EXPECT_EQ(json("grades.json").at("submissions").at(0).at("points"), 6.5);
  EXPECT_THAT(read_text(folder / "notes/serial.txt"), HasSubstr("y[k] = x[k] * x[k]"));
  EXPECT_THAT(read_text(folder / "notes/unguarded.txt"),
              AllOf(HasSubstr("5.5 of 9.5 points"),
                    HasSubstr("hidden case 1: fail, 0 of 4\n    access out of bounds\n"),
                    Not(HasSubstr("77")), Not(HasSubstr("secret"))));
  const Json results = json("scores/unguarded.json");
  EXPECT_EQ(results.at("score"), 5.5);
  EXPECT_EQ(results.at("tests").at(1).at("visibility"), "after_published");
  EXPECT_EQ(results.at("tests").at(1).at("status"), "failed");
  EXPECT_EQ(results.at("tests").at(2).at("max_score"), 3);
  EXPECT_EQ(lanewise("grade task class/* --gradescope one.json").code, 2);
}

TEST_F(CliGrade, InputsThatAreAllAlikeAreVaried) {
  ASSERT_EQ(shell("sed -i 's/^fill = \"iota\"/fill = 1/; /^expected/d' task/pair.toml").code, 0);
  hand_in("constant", "if (i < n) y[i] = 1;");
  EXPECT_THAT(graded("--lanes 32", 1)["constant"], HasSubstr("x varied"));
}

TEST_F(CliGrade, ATeachersOwnPairBecomesAnAssignmentUnlessItIsUnsound) {
  ASSERT_EQ(shell("sed -i '/^expected/d' task/pair.toml && rm task/assignment.toml").code, 0);
  const Outcome made = lanewise("new hw --from task --assignment --api cuda");
  if (made.code == 3) GTEST_SKIP() << made.err;
  ASSERT_EQ(made.code, 0) << made.err;
  EXPECT_THAT(read_text(folder / "hw/handout/square.cu"), Not(HasSubstr("x[i] * x[i]")));
  EXPECT_THAT(shell("sed 's/x.i. . x.i./x[i]/' task/square.cu >hw/handout/square.cu; lanewise "
                    "check hw/handout --api cuda --device sim")
                  .out,
              HasSubstr("y[2] is 2, not 4"));

  ASSERT_EQ(shell(R"(printf '// BEGIN SOLUTION\n// END SOLUTION\n' >>task/square.comp)").code, 0);
  EXPECT_THAT(lanewise("new lax --from task --assignment").err,
              HasSubstr("the handout itself passes"));
  EXPECT_THAT(lanewise("new lax --from lane-map --assignment").err,
              HasSubstr("no input changes its outputs"));
  EXPECT_FALSE(std::filesystem::exists(folder / "lax"));
}

TEST_F(CliGrade, AnAssignmentForAnyGpuIsHeldToEveryWidth) {
  ASSERT_EQ(lanewise("new hw --from warp-reduce --assignment").code, 0);
  std::string shader = read_text(folder / "hw/handout/warp_reduce.comp");
  shader.erase(shader.find("void main"));
  write_text(folder / "ada/warp_reduce.comp", shader + R"(void main() {
  const uint i = gl_GlobalInvocationID.x;
  float v = i < n ? x[i] : 0.0;
  for (uint offset = 16; offset > 0; offset /= 2) v += shfl_down(v, offset);
  if (i % 32 == 0 && i < n) sums[i / 32] = v;
})");
  EXPECT_EQ(lanewise("grade hw ada --lanes 32 --search 8").code, 0);
  EXPECT_EQ(lanewise("grade hw ada").code, 1);
}

TEST_F(CliGrade, AMaximumThatPadsWithZeroFailsForEverySeed) {
  const auto write_shader = [&](const std::string& where, const char* padding) {
    write_text(folder / (where + "/k.comp"), fmt::format(R"(#version 450
layout(binding = 0) buffer X {{ int x[]; }}; layout(binding = 1) buffer Y {{ int y; }};
void main() {{ int most = {}; for (int i = 0; i < 40; ++i) most = max(most, x[i]); y = most; }})",
                                                         padding));
  };
  write_shader("hw", "x[0]");
  write_shader("ada", "0");
  write_text(folder / "hw/pair.toml", R"(lanes = [32]
buffers.x = { type = 'i32', count = 40, fill = 'random' }
buffers.y = { type = 'i32', count = 1, output = true }
pass = { glsl.file = 'k.comp', grid = [1], block = [1], args = ['x', 'y'] })");
  for (const int seed : {1, 2})
    EXPECT_THAT(lanewise(fmt::format("grade hw hw ada --seed {}", seed)).out,
                HasSubstr("1 pass, 1 fail"));
}

TEST_F(CliGrade, AnAssignmentFromALessonIsGradedAtOtherSizes) {
  for (const auto& [lesson, line] : {std::pair{"sum", "fill = \"integers\""},
                                     {"matmul", "count = \"m * k\""},
                                     {"vector-add", "grid = [\"ceil_div(n, 256)\"]"}}) {
    ASSERT_EQ(lanewise(fmt::format("new {0} --from {0} --assignment", lesson)).code, 0);
    EXPECT_THAT(read_text(folder.path() / lesson / "pair.toml"), HasSubstr(line));
  }
  std::string shader = read_text(folder / "vector-add/handout/vector_add.comp");
  shader.erase(shader.find("void main"));
  write_text(folder / "ada/vector_add.comp", shader + R"(void main() {
  const uint i = gl_GlobalInvocationID.x;
  if (i < 625) c[i] = a[i] + b[i];
})");
  EXPECT_EQ(lanewise("grade vector-add ada --search 0").code, 0);
  EXPECT_THAT(lanewise("grade vector-add vector-add ada").out,
              AllOf(HasSubstr("1 pass, 1 fail"), HasSubstr("access out of bounds")));
}

TEST_F(CliGrade, ALoopThatEndsOnlyAtTheDeclaredSizeFails) {
  hand_in("lucky", std::string("uint k = 0; while (i == 0 && n == 129 && k != 1) k += 2 * x[2];") +
                       "if (i < n) y[i] = x[i] * x[i] + k;");
  const Outcome run = lanewise("grade task class/lucky --lanes 32");
  EXPECT_EQ(run.code, 1) << run.out;
  EXPECT_THAT(run.out, AllOf(HasSubstr("does not finish"), HasSubstr("n=129")));
}

TEST_F(CliGrade, AVulkanProgramIsBuiltWithItsShadersAndRunAtEachWidth) {
  if (shell("command -v glslc").code != 0) GTEST_SKIP() << "glslc is not on PATH";
  EXPECT_THAT(lanewise("new hw --from nowhere/x.cpp --assignment").err,
              HasSubstr("cannot read nowhere/x.cpp"));
  ASSERT_EQ(lanewise("new hw --from program-add-constant --api vulkan --assignment").code, 0);
  const auto hand_in_shader = [&](const std::string& student, const std::string& body) {
    std::string shader = read_text(folder / "hw/handout/add_constant.comp");
    shader.erase(shader.find("void main"));
    write_text(folder / (student + "/add_constant.comp"),
               fmt::format("{}#extension GL_KHR_shader_subgroup_basic : require\n"
                           "void main() {{ const uint i = gl_GlobalInvocationID.x; {} }}",
                           shader, body));
  };
  hand_in_shader("right", "if (i < n) x[i] += constant;");
  hand_in_shader("narrow", "if (i < n && gl_SubgroupID == 0) x[i] += constant;");
  hand_in_shader("broken", "oops");
  EXPECT_EQ(lanewise("grade hw right narrow broken --json g.json").code, 1);
  std::vector<std::string> reasons;
  const Json sheet = json("g.json");
  for (const Json& row : sheet.at("submissions")) reasons.push_back(row.at("reason"));
  EXPECT_THAT(reasons, testing::ElementsAre("", HasSubstr("(at 4 lanes)"),
                                            HasSubstr("add_constant.comp does not compile")));
}

// One program stands for several students, so that it is compiled once: its second argument is its
// fault.
TEST_F(CliGrade, AWholeProgramIsHeldToWhatTheSolutionPrintsAndToItsKernels) {
  constexpr const char* kProgram = R"(#include <cstdio>
#include <cstdlib>
__global__ void k(int* y, int seed, int fault) {
  const int t = threadIdx.x;
  if (fault == 2) y[t + 1] = 0;
  if (fault == 3 && t == 0) y[0] = 0;
  y[t] = seed % 1000 + t + (fault == 1);
}
int main(int, char** argv) {
  const int seed = atoi(argv[1]), fault = FAULTY * atoi(argv[2]);
  int *y, last = 0;
  cudaMalloc(&y, 8 * sizeof(int));
  k<<<1, 8>>>(y, seed, fault);
  cudaMemcpy(&last, y + 7, sizeof last, cudaMemcpyDeviceToHost);
  printf(FAULTY ? " last  %d.0\n" : "last %d\n", fault == 4 ? seed % 1000 + 7 : last);
  return fault == 5;
})";
  write_text(folder / "hw/p.cu", std::string("#define FAULTY 0\n") + kProgram);
  write_text(folder / "ada/p.cu", std::string("#define FAULTY 1\n") + kProgram);
  std::string settings = "program = 'p.cu'\nlimits.writes = 1\n";
  for (int fault = 0; fault < 6; ++fault)
    settings += fmt::format("[[case]]\nargs = ['{{seed}}', '{}']\n", fault);
  write_text(folder / "hw/assignment.toml", settings);
  const Outcome run = lanewise("grade hw ada --seed 5 --json g.json");
  if (run.code == 3) GTEST_SKIP() << run.err;
  ASSERT_EQ(run.code, 1) << run.err;
  std::vector<std::string> reasons;
  const Json sheet = json("g.json");
  for (const Json& each : sheet.at("submissions").at(0).at("cases"))
    reasons.push_back(each.at("reason"));
  EXPECT_THAT(reasons,
              testing::ElementsAre("", HasSubstr("has '13.0', where the solution prints '12'"),
                                   HasSubstr(" p.cu:6: "), HasSubstr("costs too much"),
                                   HasSubstr("prints the same if its kernels do nothing"),
                                   HasSubstr("its exit code is 1")));
}

}  // namespace
}  // namespace lanewise::test
