// Puzzles and whole programs, as a student meets them.

#include <nlohmann/json.hpp>

#include "common/text.hpp"
#include "course/lessons/blanks.hpp"
#include "course/lessons/programs.hpp"
#include "course/lessons/puzzle.hpp"
#include "tests/starter_pair.hpp"

namespace lanewise::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

TEST(Puzzles, EachHasATaskAPictureAHintAndABlankInBothLanguages) {
  std::size_t puzzles = 0;
  for (const Exercise& puzzle : catalog()) {
    if (puzzle.family != Family::puzzle) continue;
    ++puzzles;
    const PuzzleText text = text_of_puzzle(puzzle);
    EXPECT_EQ(text.task.size(), 2U) << puzzle.name;
    EXPECT_GE(text.picture.size(), 2U) << puzzle.name;
    EXPECT_THAT(text.hint, Not(testing::IsEmpty())) << puzzle.name;
    for (const Api api : kApis)
      EXPECT_THAT(blank_source(puzzle, api).text,
                  testing::EndsWith("  // Your code goes here.\n}\n"));
  }
  EXPECT_GE(puzzles, 16U);
}

TEST(Blanks, OnlyWhatRunsOnTheGpuIsTakenOut) {
  EXPECT_EQ(with_empty_kernels(
                "#define A {\n// How.\n__device__ int f() { return '}'; }\n"
                "namespace n { __global__ void k() { /* } */ { f(); } } }\nint main() { k(); }",
                true),
            "#define A {\nnamespace n { __global__ void k() {\n  // Your code goes here.\n} }\nint "
            "main() { k(); }");
  EXPECT_EQ(
      with_empty_kernels("layout(binding = 0) buffer Y { int y; };\nint f() { return 1; }\nvoid "
                         "main() { y = f(); }",
                         false),
      "layout(binding = 0) buffer Y { int y; };\nvoid main() {\n  // Your code goes here.\n}");
  EXPECT_THAT(refusal([] { without_solution("k.cu", "// BEGIN SOLUTION\nsecret"); }),
              HasSubstr("k.cu lacks"));
}

class CliCourse : public KernelPair {
 protected:
  // What `check` says of a puzzle with that code in one of its files.
  Outcome tried(const std::string& puzzle, const std::string& extension, const std::string& code) {
    EXPECT_EQ(shell("rm -rf my && lanewise new my --from puzzle-" + puzzle).code, 0);
    edit("my/" + puzzle + extension, "// Your code goes here.", code);
    return lanewise("check my");
  }
};

TEST_F(CliCourse, APuzzleIsSolvedInEitherLanguageAndAWrongAnswerStandsBesideTheRightOne) {
  const Outcome blank = tried("map", ".cu", "// Your code goes here.");
  EXPECT_EQ(blank.code, 1);
  EXPECT_THAT(blank.out, HasSubstr("Nothing is filled in yet"));
  for (const char* extension : {".cu", ".comp"}) {
    const Outcome solved = tried("map", extension, "y[i] = x[i] + 2 * x[i];");
    EXPECT_EQ(solved.code, 0) << solved.out;
    EXPECT_THAT(solved.out, HasSubstr("Solved. Next: lanewise new my-puzzle-guard"));
    EXPECT_THAT(tried("map", extension, "if (i > 0) y[i] = i == 1 ? -1 : 3 * x[i];").out,
                AllOf(ContainsRegex(R"(y\[0\] +- +\*-1( +[0-9]+){6} +\|( +[0-9]+){8})"),
                      HasSubstr("Not solved")));
  }
  EXPECT_THAT(lanewise("explain puzzle-map").out,
              AllOf(HasSubstr("Hint"), Not(HasSubstr("3 * x[i]"))));
  EXPECT_THAT(lanewise("explain puzzle-map/solution").out, HasSubstr("3 * x[i]"));
}

TEST_F(CliCourse, TheRightAnswerFailsIfItCostsTooMuch) {
  const std::array<std::array<const char*, 3>, 5> costly{
      {{"map", "if (i == 0) for (int k = 0; k < 8; ++k) y[k] = 3 * x[k];",
        "one thread writes buffers 8 times"},
       {"coalesce", "for (uint k = 8 * t; k < 8 * t + 8; ++k) y[k] = x[k] + 1;",
        "sector of 32 bytes 512 times"},
       {"tree",
        "tree[t] = x[i]; barrier(); if (t == 0) { int s = 0; for (int k = 0; k < 64; ++k) s += "
        "tree[k]; sums[i / 64] = s; }",
        "reads shared memory 64 times"},
       {"histogram", "atomicAdd(bins[x[i]], 1);", "atomically 256 times"},
       {"banks",
        "for (uint r = 0; r < 32; ++r) tile[r * 32 + t] = x[r * 32 + t]; barrier(); int s = 0; "
        "for (uint c = 0; c < 32; ++c) s += tile[t * 32 + c]; sums[t] = s;",
        "bank conflict 992 times"}}};
  for (const auto& [puzzle, code, count] : costly) {
    const Outcome run = tried(puzzle, ".comp", code);
    EXPECT_EQ(run.code, 1) << puzzle;
    EXPECT_THAT(run.out,
                AllOf(HasSubstr("too-costly"), HasSubstr(count), Not(HasSubstr("differs"))));
  }
  write_pair("y[i] = 0; __syncthreads(); __syncthreads();", "y[i] = 0; barrier();");
  edit("s/pair.toml", "[buffers]", "limits.barriers = 1\n[buffers]");
  EXPECT_EQ(checked("s --device sim", 1).findings.at(0).side, Api::cuda);
  EXPECT_EQ(lanewise("check s --api vulkan").code, 0);
}

// They are compiled as one program, whose first argument chooses among them.
TEST_F(CliCourse, EachCudaProgramPassesAndEachPitfallFailsUntilItIsMended) {
  std::string all = "#include <cstdio>\n#include <cstdlib>\n#include <vector>\n";
  std::string calls;
  std::vector<std::pair<std::string, bool>> programs;
  for (const CourseProgram& program : course_programs()) {
    for (const bool solved : {true, false}) {
      if (!program.files[0].ends_with(".cu") || (!solved && !program.is_pitfall())) continue;
      const std::string text = program.source(program.files[0], solved).text;
      all += fmt::format("namespace p{} {{\n{}}}\n", programs.size(), text);
      calls += fmt::format("case {0}: return p{0}::main({1});\n", programs.size(),
                           text.find("main()") == std::string::npos ? "1, argv" : "");
      programs.emplace_back(program.name, solved);
    }
  }
  write_text(folder / "all.cu",
             all + "int main(int, char** argv) { switch (atoi(argv[1])) {\n" + calls + "} }\n");
  for (std::size_t i = 0; i < programs.size(); ++i) {
    const auto& [name, solved] = programs[i];
    const Outcome run = lanewise(fmt::format("simulate --json r.json all.cu {}", i));
    if (run.code == 3 && i == 0) GTEST_SKIP() << run.err;
    EXPECT_EQ(run.code, solved ? 0 : 1) << name << run.err;
    EXPECT_EQ(report("r.json").results.at(0).findings.size(), solved ? 0U : 1U) << name;
    if (name != "program-block-order") continue;
    const std::string second = lanewise(fmt::format("simulate --seed 2 all.cu {}", i)).out;
    EXPECT_NE(second, run.out);
    EXPECT_NE(second, lanewise(fmt::format("simulate --seed 3 all.cu {}", i)).out);
  }
}

TEST_F(CliCourse, TheMissingPipelineBarrierIsFoundByTheCommandsThatNewGives) {
  if (shell("command -v glslc").code != 0) GTEST_SKIP() << "glslc is not on PATH";
  for (const auto& [name, code] :
       {std::pair{"pitfall-pipeline-barrier", 1}, {"pitfall-pipeline-barrier/solution", 0}}) {
    const Outcome run = shell(fmt::format(
        "lanewise new v{0} --from {1} >said && cd v{0} && tail -1 ../said | bash", code, name));
    EXPECT_EQ(run.code, code) << run.err;
    EXPECT_EQ(run.err.find("no pipeline barrier") != std::string::npos, code == 1);
  }
  EXPECT_THAT(shell("COLUMNS=160 lanewise explain program-add-constant").out,
              ContainsRegex("1\\. Allocate[^\n]*\\|[^\n]*1\\. Allocate"));
}

TEST_F(CliCourse, TheOrderOfBlocksFollowsTheSeed) {
  std::set<std::string> orders;
  for (const int seed : {1, 2, 3}) {
    orders.insert(fact_text(
        checked(
            fmt::format("block-order --set blocks=16 --device sim --api vulkan --seed {}", seed),
            0),
        "first_tickets", Api::vulkan));
  }
  EXPECT_EQ(orders.size(), 3U);
}

}  // namespace
}  // namespace lanewise::test
