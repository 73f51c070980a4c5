// The search over sizes and inputs, and what it says of a failure.

#include "verify/search/search.hpp"
#include "common/io/array_file.hpp"
#include "course/selection/planners.hpp"
#include "tests/one_launch.hpp"
#include "tests/searched_pair.hpp"
#include "verify/pair/graded.hpp"
#include "verify/search/inputs.hpp"

#include <nlohmann/json.hpp>

namespace lanewise::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::Ge;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Le;
using testing::Not;

class CliSearch : public SearchedPair {
 protected:
  // The shader strays where `condition` holds.
  static std::string straying_if(const std::string& condition) {
    return fmt::format("if (i >= n) return; y[i] = 1; if ({}) y[i + n] = 2;", condition);
  }

  // The first number of the input that the search blames, once its replay has failed too.
  template <class T>
  T blamed_input(const Parts& parts) {
    write(parts);
    const Result found = simulated(1);
    EXPECT_EQ(shell(found.replay).code, 1) << found.replay;
    const auto values =
        values_of<T>(load_array(folder / "out/s/default/search/x.npy", ElementType::of<T>()).data);
    return values.at(0);
  }

  static Settings size(i64 n) { return {{"n", n}}; }
};

TEST_F(CliSearch, AMissingGuardIsFoundWithinDeclaredLimitsAlone) {
  Parts parts{.shader = "y[i] = x[i];", .n = "128", .x = "type = 'u32', fill = 'iota'"};
  write(parts);
  EXPECT_THAT(lanewise("check s --device sim").out, HasSubstr("only n=128 was tried"));

  parts.n = "{ value = 128, min = 64, multiple_of = 64 }";
  write(parts);
  EXPECT_EQ(simulated(0).search.value().params.at(0).values, 2U);

  parts.n = "{ value = 128, max = 128 }";
  write(parts);
  simulated(0, "--search 0");
  simulated(0, "--set n=64");
  const Result found = checked("s", 1);
  EXPECT_EQ(found.simulated.value().findings.at(0).kind, FindingKind::out_of_bounds);
  EXPECT_EQ(found.smallest, size(1));
  EXPECT_EQ(found.replay, "lanewise check s --set n=1 --device sim --search 0");
  EXPECT_EQ(shell(found.replay).code, 1);
  EXPECT_EQ(lanewise("check s --search -1").code, 2);
}

TEST_F(CliSearch, EveryValueOfASmallRangeIsTried) {
  write({.shader = straying_if("n * n * n % 1000 == 653"), .n = "{ value = 60, min = 1 }"});
  EXPECT_EQ(simulated(1).smallest, size(37));
}

TEST_F(CliSearch, ASizeIsReadFromAComparison) {
  write({.shader = straying_if("n == 777"), .n = "{ value = 100, max = 5000 }"});
  EXPECT_EQ(simulated(1).smallest, size(777));
}

TEST_F(CliSearch, ALaunchPastALimitIsFoundWithoutRunningIt) {
  write({.shader = "if (i < n) y[i] = 1;",
         .n = "{ value = 100, max = 4000000000 }",
         .x = "type = 'u32', fill = 0",
         .grid = "1, 'n'"});
  edit("s/s.comp", "gl_GlobalInvocationID.x", "gl_LocalInvocationID.x == 0 ? gl_WorkGroupID.y : n");
  const Result found = simulated(1);
  EXPECT_EQ(found.findings.at(0).kind, FindingKind::over_limit);
  EXPECT_EQ(found.smallest, size(65536));
  EXPECT_EQ(shell(found.replay).code, 1) << found.replay;
}

TEST_F(CliSearch, AnIndexThatOverflows32BitsIsFoundAtTheMax) {
  const auto rows_of_64 = [&](const std::string& index) {
    write({.kernel = index + " = blockIdx.x; j = j * 64 + threadIdx.x; y[j] = x[blockIdx.x];",
           .n = "{ value = 4, min = 4, max = 70000000 }",
           .x = "type = 'u32', fill = 'iota'",
           .y = "type = 'u32', count = 'n * 64'",
           .grid = "'n'"});
  };
  rows_of_64("unsigned j");
  const Result wrapped = simulated(1, "--search 4");
  EXPECT_THAT(wrapped.findings.at(0).message,
              HasSubstr("writes y[0] in place of y[4294967296], since its index overflowed"));
  EXPECT_EQ(wrapped.smallest, size((1 << 26) + 1));
  rows_of_64("int j");
  EXPECT_EQ(simulated(1, "--search 4").smallest, size((1 << 25) + 1));
  rows_of_64("size_t j");
  EXPECT_EQ(simulated(0, "--search 4").search.value().params.at(0).highest, Value(i64{70000000}));
  // A hash wraps too.
  edit("s/s.cu", "x[blockIdx.x]", "x[blockIdx.x * 2654435761u % n]");
  simulated(0, "--search 2");
}

TEST_F(CliSearch, AMaxThatPadsWithZeroFailsOnNegativeInputs) {
  Parts parts{
      .shader = "float m = 0; for (uint j = 0; j < n; ++j) m = max(m, x[j]); if (i == 0) y[0] = m;",
      .kernel =
          "float m = x[0]; for (int j = 1; j < n; ++j) m = fmaxf(m, x[j]); if (i == 0) y[0] = m;",
      .n = "20",
      .x = "type = 'f32', fill = 'random'",
      .y = "type = 'f32', count = 1"};
  EXPECT_LT(blamed_input<float>(parts), 0);
  parts.x += ", range = [0, 1]";
  write(parts);
  simulated(0, "--search 20");
}

TEST_F(CliSearch, ComparisonsLeadToTheInputsThatTurnThem) {
  EXPECT_EQ(blamed_input<u32>({straying_if("x[i] == 0xdeadbeefu")}), 0xdeadbeefU);
  EXPECT_EQ(blamed_input<u32>({straying_if("x[i] * 3 + 7 == 1000000")}), 333331U);
  EXPECT_EQ(blamed_input<u32>({straying_if("(x[i] >> 12 & 0xffff) == 0xbeef")}) >> 12 & 0xffff,
            0xbeefU);
  EXPECT_NEAR(blamed_input<float>({.shader = straying_if("abs(x[i] * x[i] - 0.3) < 1e-6"),
                                   .x = "type = 'f32', fill = 'random', range = [0, 1]"}),
              0.5477226, 1e-5);
  write({straying_if("i + 1 < n && x[i] == 123456 && x[i + 1] == 654321")});
  EXPECT_EQ(shell(simulated(1).replay).code, 1);
}

TEST_F(CliSearch, ItKeepsToTheRangeAndSaysWhatThatLeftOut) {
  write({.shader = "if (i >= n) return; y[i] = 1;\nif (x[i] > 1000)\ny[i + n] = 2;",
         .x = "type = 'u32', fill = 'random', range = [5, 1000]"});
  const Result passed = simulated(0);
  EXPECT_THAT(passed.search.value().buffers, ElementsAre("x"));
  EXPECT_EQ(passed.coverage.value().files.at(0).lines().at(3), LineState::never_ran);
}

TEST_F(CliSearch, ASumThatCancelsIsNoFault) {
  Parts parts{.shader = "float s = 0; for (uint j = n; j-- > 0;) s += x[j]; if (i == 0) y[0] = s;",
              .kernel = "float s = 0; for (int j = 0; j < n; ++j) s += x[j]; if (i == 0) y[0] = s;",
              .n = "{ value = 60, min = 1 }",
              .x = "type = 'f32', fill = 'random'",
              .y = "type = 'f32', count = 1, compare = { rtol = 1e-5 }"};
  write(parts);
  simulated(0);
  edit("s/s.comp", "y[0] = s", "y[0] = n == 33 ? s * 1.001 : s");
  EXPECT_EQ(simulated(1).smallest, size(33));
}

TEST_F(CliSearch, AWidthIsCrossedWithTheSizes) {
  write({.shader = "if (i >= n) return; y[i] = n == 1 ? subgroupAdd(gl_SubgroupSize / 64) : 0;",
         .n = "{ value = 100, min = 1 }"});
  simulated(0, "--search 4");
  const Result found = simulated(1, "--portability --search 4");
  EXPECT_EQ(found.portability.value().findings.at(0).kind, FindingKind::width_dependent);
  EXPECT_THAT(found.replay, HasSubstr("--lanes 32,64"));
  EXPECT_EQ(shell(found.replay).code, 1);
}

TEST_F(CliSearch, ACaseThatCannotBeExaminedIsToldAndIsNoFailure) {
  write(
      {.kernel =
           R"(if (i < n) y[i] = 0; if (n == 1) asm volatile("discard.global.L2 [%0], 128;" :: "l"(y));)",
       .n = "{ value = 3, min = 1 }",
       .x = "type = 'u32', fill = 0"});
  const SearchSummary search = simulated(0).search.value();
  EXPECT_GE(search.unfinished, 1U);
  EXPECT_THAT(search.why_unfinished, AllOf(HasSubstr("n=1"), HasSubstr("discard")));
}

TEST_F(CliSearch, AKnownFailureHidesNoOther) {
  write({.shader = straying_if("n == 1"),
         .n = "{ value = 8, min = 1 }",
         .x = "type = 'u32', fill = 0"});
  ASSERT_EQ(lanewise("check s --device sim --json old.json").code, 1);
  EXPECT_TRUE(simulated(0, "--baseline old.json").findings.at(0).is_known);
  edit("s/s.comp", "= 2;", "= 2;\nif (n == 5) y[0] = i;");
  EXPECT_EQ(simulated(1, "--baseline old.json").smallest, size(5));
}

TEST_F(CliSearch, OneCoreGivesTheSameResult) {
  write({.shader = straying_if("x[i] == 77 && n % 7 == 3"), .n = "{ value = 300, min = 1 }"});
  const Result all = simulated(1);
  ASSERT_EQ(shell("taskset -c 0 lanewise check s --device sim --save out --json one.json").code, 1);
  EXPECT_EQ(encode(report("one.json").results.at(0)), encode(all));
}

TEST_F(CliSearch, ADifferenceFromAFileAloneIsNotShrunk) {
  ASSERT_EQ(lanewise("new q").code, 0);
  EXPECT_GT(checked("q --device sim --search 8", 0).search.value().cases, 4U);
  edit("q/square.comp", "x[i] * x[i]", "x[i]");
  EXPECT_EQ(checked("q --device sim", 1).smallest, size(3));
  edit("q/square.cu", "x[i] * x[i]", "x[i]");
  EXPECT_EQ(checked("q --device sim", 1).smallest, std::nullopt);
}

TEST_F(CliSearch, ASubmissionIsHeldToTheSolution) {
  const auto stage = [&](const std::string& root, const std::string& shader) {
    write({.shader = shader, .n = "{ value = 100, min = 1 }"});
    write_text(mirrored(folder / root, folder / "s/s.comp"), read_text(folder / "s/s.comp"));
    return Grading{folder / root, {false, true}};
  };
  const auto findings = [&](const Grading& submission, const Grading& solution) {
    Case request{
        .exercise = "s", .variant = "default", .pair = folder / "s", .grading = submission};
    request.planner = &planner_of(request);
    return search(simulator(32), request, {.cases = 12, .solution = solution}).findings;
  };
  const Grading right = stage("right", "if (i < n) y[i] = x[i] / 2;");
  const Grading wrong = stage("wrong", "if (i < n) y[i] = max(x[i] / 2, 1);");
  const Grading unguarded = stage("unguarded", "y[i] = x[i] / 2;");
  EXPECT_THAT(findings(stage("alike", "if (i < n) y[i] = x[i] >> 1;"), right), IsEmpty());
  EXPECT_THAT(findings(wrong, right).at(0).message,
              HasSubstr("y[0] is 1, not 0 as in the solution"));
  EXPECT_THAT(findings(unguarded, unguarded), IsEmpty());
}

std::vector<long double> patterned(const Filler& plain, ElementType type,
                                   const InputPattern& pattern) {
  constexpr std::size_t kCount = 500;
  Filler filler = plain;
  filler.follow(pattern, kCount);
  const Data data = filler.make(kCount);
  std::vector<long double> values;
  values.reserve(kCount);
  for (std::size_t i = 0; i < kCount; ++i) values.push_back(Element::at(type, *data, i).value());
  return values;
}

TEST(InputPatterns, KeepToTheRangeAndAreWhatTheyAreCalled) {
  using enum InputPattern::Kind;
  for (const char* name : {"i8", "i64", "f16", "f32", "f8e4m3"}) {
    const ElementType type = ElementType::named(name).value();
    for (const auto& [low, high] : {std::pair(-96, 48), {3, 9}, {-9, -3}}) {
      SCOPED_TRACE(fmt::format("{} from {} to {}", name, low, high));
      const FillSpec fill{FillSpec::Kind::random,
                          {{std::to_string(low), ""}, {std::to_string(high), ""}}};
      const Filler filler(fill, type, {}, {1, "x"});
      for (const InputPattern::Kind kind : plain_pattern_kinds())
        EXPECT_THAT(patterned(filler, type, {.kind = kind, .jitter = 1}),
                    Each(AllOf(Ge(low), Le(high))));
      EXPECT_TRUE(std::ranges::is_sorted(patterned(filler, type, {ascending})));
      EXPECT_TRUE(std::ranges::is_sorted(patterned(filler, type, {descending}), std::greater()));
      EXPECT_EQ(patterned(filler, type, {highest_last}).back(), high);
      EXPECT_EQ(patterned(filler, type, {lowest_first}).front(), low);
      EXPECT_THAT(patterned(filler, type, {zeros}), Each(std::clamp(0, low, high)));
      if (low < 0) {
        EXPECT_THAT(patterned(filler, type, {negative}), Each(Not(testing::Gt(0))));
      }
    }
  }
}

}  // namespace
}  // namespace lanewise::test
