// What is said about a mismatch, and how the widths' findings become a verdict.

#include "common/check/explain.hpp"

#include <cmath>

#include "report/text/junit.hpp"
#include "tests/support.hpp"
#include "verify/portability/judge.hpp"

namespace lanewise::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using Values = std::function<float(u32)>;

float wave(u32 i) { return std::sin(static_cast<float>(i) + 0.5F); }

// Of 1000 floats, in blocks of 64 threads and warps of 8.
Explanation explained(const Values& actual, const Values& expected = wave) {
  std::vector<float> got(1000);
  std::vector<float> wanted(got.size());
  for (u32 i = 0; i < got.size(); ++i)
    std::tie(got[i], wanted[i]) = std::pair(actual(i), expected(i));
  const Data ours = data_of(got);
  const Data theirs = data_of(wanted);
  Discrepancy found =
      discrepancy_of({.type = ElementType::of<float>()}, Excerpt(ours), Excerpt(theirs));
  found.threads = {64, 8};
  return explain(found,
                 std::vector<Version>{{"vulkan", Excerpt(ours)}, {"expected", Excerpt(theirs)}});
}

Explanation wrong_where(const std::function<bool(u32)>& is_wrong) {
  return explained([&](u32 i) { return is_wrong(i) ? 7 : wave(i); });
}

TEST(Explain, LocatesTheFirstElements) {
  const Explanation found = explained(
      [](u32 i) { return i == 139 || i == 141 ? 0x1.000004p0F : 1; }, [](u32) { return 1; });
  EXPECT_EQ(found.wrong, 2U);
  const WrongElement& first = found.elements.at(0);
  EXPECT_EQ(to_string(first.values), "vulkan=1.0000002 (0x3f800002) expected=1 (0x3f800000)");
  EXPECT_THAT((std::vector<std::optional<u64>>{first.index, first.ulp, first.block, first.warp,
                                               first.lane}),
              ElementsAre(139, 2, 2, 1, 3));
  EXPECT_THAT(found.picture, ElementsAre("block 2 warp 1  ...X.X.."));
}

TEST(Explain, NamesEachPattern) {
  const auto expect = [](const Explanation& found, const char* pattern) {
    EXPECT_THAT(found.patterns, ElementsAre(HasSubstr(pattern)));
  };
  expect(wrong_where([](u32 i) { return i >= 960; }), "only the tail: the last 40 elements");
  expect(wrong_where([](u32 i) { return i >= 64; }), "every element past the first block");
  expect(wrong_where([](u32 i) { return i % 8 == 0 || i % 8 > 5; }), "only lanes 0, 6-7 of 8");
  expect(explained([](u32 i) { return wave(i + 3); }),
         "shifted by 3: element i holds what element i + 3");
  expect(explained([](u32 i) { return i < 2 ? 0 : wave(i - 2); }), "element i - 2");
  expect(explained([](u32 i) { return std::nextafter(wave(i), 2.0F); }),
         "only the last bits, 1 ULP");
  expect(explained([](u32) { return 0; }, [](u32) { return 1e-40F; }), "denormals flushed");
  expect(explained([](u32) { return -0.0F; }, [](u32) { return 0; }), "the sign of zero");
  expect(explained([](u32 i) { return i == 5 ? NAN : wave(i); }), "NaN on one side");
  expect(explained([](u32) { return -NAN; }, [](u32) { return NAN; }), "the bits of a NaN");
}

TEST(Explain, OffersNoGuess) {
  EXPECT_THAT(wrong_where([](u32 i) { return i % 7 == 3; }).patterns, IsEmpty());
  EXPECT_THAT(wrong_where([](u32 i) { return i == 8 || i == 16 || i == 24; }).patterns, IsEmpty());
  EXPECT_THAT(wrong_where([](u32) { return true; }).patterns, IsEmpty());
  EXPECT_THAT(wrong_where([](u32 i) { return i == 5 || i >= 990; }).patterns, IsEmpty());
}

Portability verdict(const std::vector<Portability>& parts) {
  std::vector<WidthRun> runs;
  runs.reserve(parts.size());
  for (const Portability& part : parts) runs.push_back({.part = part, .has_output = true});
  return combine(runs, {}, Profile::named("core"));
}

ExitCode code_of(const Portability& portability) {
  return exit_code({.results = {{.status = Status::one_sided, .portability = portability}}});
}

TEST(Portability, OneWidthDecidesNothing) {
  const Portability one = verdict({{.widths = {32}}, {.not_covered = {"8 lanes: no"}}});
  EXPECT_EQ(one.portable, std::nullopt);
  EXPECT_THAT(one.not_covered, ElementsAre("4, 8, 16, 64, 128 lanes", "8 lanes: no"));
  EXPECT_EQ(code_of(one), ExitCode::environment);
  EXPECT_EQ(code_of(verdict({{.widths = {32}}, {.widths = {8}}})), ExitCode::passed);
}

TEST(Portability, AnErrorAtOneWidthIsNoPass) {
  const Portability lost =
      verdict({{.widths = {4}}, {.widths = {8}}, {.error_code = ExitCode::environment}});
  EXPECT_EQ(lost.portable, std::nullopt);
  EXPECT_EQ(code_of(lost), ExitCode::environment);
}

TEST(Portability, AFaultAtOnlySomeWidthsDependsOnTheWidth) {
  const Portability stray{.widths = {4}, .findings = {{FindingKind::out_of_bounds, "y"}}};
  EXPECT_EQ(verdict({stray, {.widths = {8}}}).findings.at(0).kind, FindingKind::width_dependent);
  ASSERT_EQ(verdict({stray, stray}).findings.size(), 1U);
  EXPECT_EQ(verdict({stray, stray}).findings[0].kind, FindingKind::out_of_bounds);
  EXPECT_EQ(code_of(verdict({stray, stray})), ExitCode::mismatch);
}

TEST(JUnit, CountsEachOutcomeAndKeepsTextAsText) {
  const Report report{
      {.devices = {.vulkan = Device{.name = "A GPU"}}},
      {{.exercise = "<é>", .status = Status::error, .reason = "a & \"b\"\x1b\xff\nmore"},
       {.status = Status::skipped, .reason = "too large"},
       {.status = Status::one_sided,
        .portability = verdict({{.needs = {.limits = {{"maxPushConstantsSize", 132}}}}})}}};
  EXPECT_THAT(
      junit_xml(report),
      AllOf(HasSubstr(R"(tests="4" failures="1" errors="1" skipped="1")"),
            HasSubstr(R"(classname="&lt;é&gt;")"),
            HasSubstr(R"(<error message="a &amp; &quot;b&quot;??">)"),
            HasSubstr(R"(<failure message="over-limit: it needs a maxPushConstantsSize of 132)")));
  // The skipped case becomes an error. In the last, the finding outranks the missing side.
  EXPECT_THAT(junit_xml(report, {.both_apis = true}), HasSubstr(R"(failures="1" errors="2")"));
}

}  // namespace
}  // namespace lanewise::test
