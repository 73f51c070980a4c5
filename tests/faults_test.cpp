// Planted faults, which each backend's checks must catch. Every stray write stays inside a guard
// band.

#include <numeric>

#include "common/run/plan_run.hpp"
#include "common/run/run_case.hpp"
#include "tests/support.hpp"

namespace lanewise::test {
namespace {

using testing::HasSubstr;

constexpr u32 kCount = 100;
constexpr u32 kBlock = 128;

// `body` must be valid in both languages. It is meant to set y[i] = x[i] + 1 for i < n.
Launch launch_of(Api api, const std::string& body) {
  const std::string kernel =
      "__global__ void planted(unsigned* x, unsigned* y, unsigned* state, unsigned n) {\n"
      "  const int i = threadIdx.x;\n  " +
      body + "\n}\n";
  const std::string shader =
      "#version 450\nlayout(local_size_x = 128) in;\n"
      "layout(binding = 0) buffer X { uint x[]; };\n"
      "layout(binding = 1) buffer Y { uint y[]; };\n"
      "layout(binding = 2) buffer State { uint state[]; };\n"
      "layout(push_constant) uniform Args { uint n; };\n"
      "void main() {\n  const int i = int(gl_LocalInvocationID.x);\n  " +
      body + "\n}\n";
  return {{.source = {"planted", api == Api::cuda ? kernel : shader}, .entry = "planted"},
          {},
          {kBlock},
          {"x", "y", "state", kCount}};
}

constexpr const char* kRight = "if (i < n) y[i] = x[i] + 1;";

Plan plan_of(Api api, const std::string& body) {
  std::vector<u32> x(kCount);
  std::vector<u32> y(kCount);
  std::iota(x.begin(), x.end(), 1000);
  std::iota(y.begin(), y.end(), 1001);
  const auto type = ElementType::of<u32>();
  Plan plan{.buffers = {{.name = "x", .type = type, .count = kCount, .contents = data_of(x)},
                        {.name = "y",
                         .type = type,
                         .count = kCount,
                         .role = Role::output,
                         .expected = data_of(y)},
                        {.name = "state", .type = type, .count = 1, .role = Role::scratch}}};
  plan.passes.emplace_back()[api] = launch_of(api, body);
  return plan;
}

Result outcome(const Plan& plan, bool timed = false) {
  PlanRun plan_run(opened(), plan);
  if (timed) plan_run.time();
  return plan_run.result();
}

void expect_only(const Result& result, FindingKind kind, const std::string& buffer, i64 index) {
  EXPECT_EQ(result.status, Status::mismatch);
  ASSERT_EQ(result.findings.size(), 1U) << explain(result);
  EXPECT_EQ(result.findings[0].kind, kind);
  EXPECT_EQ(result.findings[0].buffer, buffer);
  EXPECT_EQ(result.findings[0].index, index);
}

class DeviceFault : public testing::TestWithParam<Api> {
 protected:
  void SetUp() override { LANEWISE_REQUIRE_SIDE(GetParam()); }
  void TearDown() override {
    if (Backend* backend = opened().backend(GetParam())) {
      EXPECT_THAT(backend->take_validation_messages(), testing::IsEmpty());
    }
  }
  static Plan plan(const std::string& body) { return plan_of(GetParam(), body); }
  static Result right_but(const std::string& fault) { return outcome(plan(kRight + fault)); }
};

TEST_P(DeviceFault, NoneIsFoundInARightKernel) {
  const Result result = outcome(plan(kRight), true);
  EXPECT_EQ(result.status, Status::one_sided) << explain(result);
  EXPECT_GT(result.median_us(GetParam()).value_or(0), 0);
  EXPECT_FALSE(result.ratio);
}

TEST_P(DeviceFault, AWrongElement) {
  const Result result = right_but("if (i == 37) y[i] = 7;");
  expect_only(result, FindingKind::differs, "y", 37);
  EXPECT_THAT(explain(result), HasSubstr("y[37] is 7, not 1038"));
}

TEST_P(DeviceFault, AnUnwrittenElement) {
  expect_only(outcome(plan("if (i + 1 < n) y[i] = x[i] + 1;")), FindingKind::unwritten, "y", 99);
}

TEST_P(DeviceFault, AWritePastTheEnd) {
  expect_only(right_but("if (i == n) y[i] = 0;"), FindingKind::out_of_bounds, "y", 100);
  expect_only(right_but("if (i == 0) y[n + 1023] = 0;"), FindingKind::out_of_bounds, "y", 1123);
  expect_only(right_but("if (i == n) x[i] = 0;"), FindingKind::out_of_bounds, "x", 100);
}

TEST_P(DeviceFault, ACopyFromOneGuardBandToAnother) {
  expect_only(right_but("if (i == n) y[i] = x[i];"), FindingKind::out_of_bounds, "y", 100);
}

TEST_P(DeviceFault, AStrayWriteOfTheFirstPoison) {
  expect_only(right_but("if (i == n) y[i] = 0xa7a7a7a7u;"), FindingKind::out_of_bounds, "y", 100);
}

TEST_P(DeviceFault, AChangedInput) {
  expect_only(right_but("if (i == 5) x[i] ^= 1;"), FindingKind::input_modified, "x", 5);
}

TEST_P(DeviceFault, AResultThatChangesBetweenRuns) {
  expect_only(right_but("if (i == 3) y[i] += (state[0] >> 31) ^ 1;"), FindingKind::nondeterministic,
              "y", 3);
}

TEST_P(DeviceFault, RealDataEqualToThePoisonRaisesNoAlarm) {
  Plan poisonous = plan("if (i < n) y[i] = 0xa7a7a7a7u;");
  poisonous.buffers[1].expected = data_of(std::vector<u32>(kCount, 0xa7a7a7a7));
  EXPECT_EQ(outcome(poisonous).status, Status::one_sided);
  poisonous.buffers[1].expected = nullptr;
  EXPECT_EQ(outcome(poisonous).status, Status::unchecked);
}

TEST_P(DeviceFault, AFailedCaseHasNoTime) {
  EXPECT_FALSE(outcome(plan("if (i < n) y[i] = x[i];"), true).median_us(GetParam()));
}

TEST_P(DeviceFault, AWrongControlFailsTheCase) {
  const Plan right = plan(kRight);
  PlanRun plan_run(opened(), right);
  plan_run.add_control(plan("if (i < n) y[i] = x[i];"));
  plan_run.time();
  expect_only(plan_run.result(), FindingKind::differs, "y", 0);
  EXPECT_FALSE(plan_run.result().median_us(GetParam()));
}

TEST_P(DeviceFault, AKernelThatGoesWrongOnlyWhileTimed) {
  // Scratch is poisoned before each checked run, and only the timed runs see what the last one
  // left.
  const Result result = outcome(
      plan(std::string(kRight) + "if (i == 0) { if (state[0] == 1) y[0] = 0; state[0] = 1; }"),
      true);
  expect_only(result, FindingKind::nondeterministic, "y", 0);
  EXPECT_FALSE(result.median_us(GetParam()));
}

TEST_P(DeviceFault, InputsChangedInPlaceAreRestoredBeforeEachSample) {
  Plan in_place = plan("if (i < n) y[i] += 1;");
  in_place.buffers[1].contents = in_place.buffers[0].contents;
  EXPECT_EQ(outcome(in_place, true).status, Status::one_sided);
}

TEST_P(DeviceFault, AnOutputValidUpToACountIsComparedThatFar) {
  const auto kept = [](const std::string& body) {
    Plan partial = plan(body + "state[0] = 2;");
    partial.buffers[1].valid = "state";
    partial.buffers[1].expected = data_of<u32>({1001, 1002});
    partial.buffers[2].role = Role::output;
    partial.buffers[2].expected = data_of<u32>({2});
    return outcome(partial);
  };
  EXPECT_EQ(kept("if (i < 2) y[i] = x[i] + 1;").status, Status::one_sided);
  expect_only(kept("if (i < 1) y[i] = x[i] + 1;"), FindingKind::unwritten, "y", 1);
}

TEST_P(DeviceFault, ACompileErrorNamesTheFileAndLine) {
  EXPECT_THAT(refusal([] { outcome(plan("y[i] = missing;")); }),
              HasSubstr(GetParam() == Api::cuda ? "planted(3)" : "planted:9"));
}

TEST_P(DeviceFault, ArgumentsThatDoNotFitAreRefused) {
  Plan wrong = plan(kRight);
  wrong.passes[0][GetParam()]->args.back() = u64{kCount};
  EXPECT_THAT(refusal([&] { outcome(wrong); }), HasSubstr("is given"));
  wrong.passes[0][GetParam()]->args.pop_back();
  EXPECT_THAT(refusal([&] { outcome(wrong); }), HasSubstr("is given"));
}

TEST_P(DeviceFault, AGridOverTheLimitIsNeverSubmitted) {
  Plan wide = plan(kRight);
  wide.passes[0][GetParam()]->grid.y = opened().device().max_grid.y + 1;
  EXPECT_THAT(refusal<Unsupported>([&] { outcome(wide); }),
              HasSubstr(std::to_string(opened().device().max_grid.y)));
}

INSTANTIATE_TEST_SUITE_P(Each, DeviceFault, testing::ValuesIn(kApis),
                         testing::PrintToStringParamName());

TEST(DeviceGuards, CudaCatchesAWriteBeforeTheStart) {
  LANEWISE_REQUIRE_SIDE(Api::cuda);
  expect_only(outcome(plan_of(Api::cuda, std::string(kRight) + "if (i == 0) y[i - 1] = 0;")),
              FindingKind::out_of_bounds, "y", -1);
}

TEST(DeviceGuards, AShaderSeesTheTrueLengthAndIsStillGuarded) {
  EXPECT_EQ(
      outcome(plan_of(Api::vulkan, "if (i < y.length()) y[i] = x[i] + uint(x.length()) - 99;"))
          .status,
      Status::one_sided);
  expect_only(outcome(plan_of(Api::vulkan, "if (i <= y.length()) y[i] = x[i] + 1;")),
              FindingKind::out_of_bounds, "y", 100);
  EXPECT_THAT(opened().backend(Api::vulkan)->take_validation_messages(), testing::IsEmpty());
}

Plan both(const std::string& kernel, const std::string& shader) {
  Plan plan = plan_of(Api::cuda, kernel);
  plan.passes[0].vulkan = launch_of(Api::vulkan, shader);
  return plan;
}

TEST(DeviceSides, TwoThatAreWrongAlikeFail) {
  LANEWISE_REQUIRE_SIDE(Api::cuda);
  const char* wrong = "if (i < n) y[i] = x[i];";
  EXPECT_EQ(outcome(both(wrong, wrong)).findings.size(), 2U);
}

TEST(DeviceSides, WithNoReferenceTheyAreHeldToEachOther) {
  LANEWISE_REQUIRE_SIDE(Api::cuda);
  Plan plan = both(kRight, std::string(kRight) + "if (i == 9) y[i] += 1;");
  plan.buffers[1].expected = nullptr;
  expect_only(outcome(plan), FindingKind::differs, "y", 9);
  plan.buffers[1].rule = {WithinUlp{1}, "a test"};
  const Result loose = outcome(plan);
  EXPECT_EQ(loose.status, Status::equivalent);
  EXPECT_EQ(loose.rules.at(0).worst_difference, 1);
}

TEST(DeviceSides, AWrongBaselineIsAMismatch) {
  LANEWISE_REQUIRE_SIDE(Api::cuda);
  Plan plan = plan_case(case_of("reduce/u32", {"n=1000"}), opened().device());
  plan.baseline->buffers[1].expected = data_of<u32>({0});
  expect_only(outcome(plan), FindingKind::differs, "y", 0);
}

TEST(DeviceValidation, AMessageFailsTheCase) {
  if (!opened().device().is_cpu()) GTEST_SKIP() << "invalid use is only tried on a CPU driver";
  // Reading one byte past the end is harmless there, and against the rules.
  const Plan plan = plan_of(Api::vulkan, kRight);
  const auto workload = opened().backend(Api::vulkan)->prepare(plan);
  workload->memory(0).read(workload->memory(0).layout().allocated - 1, 2, [](auto) {});
  const Result result = run_case(opened(), case_of("overhead/empty"));
  EXPECT_EQ(result.status, Status::error);
  EXPECT_THAT(result.reason, HasSubstr("VUID-vkCmdCopyBuffer"));
}

}  // namespace
}  // namespace lanewise::test
