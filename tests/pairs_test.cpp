// The stored pairs, on every API that the device has. They also stand for the manifests that
// later versions must keep reading.

#include "common/run/plan_run.hpp"
#include "common/run/run_case.hpp"
#include "tests/support.hpp"

namespace lanewise::test {
namespace {

using testing::HasSubstr;

constexpr u32 kCount = 1000;

Result checked(const std::string& pair) { return run_case(opened(), case_of(pair)); }

Status passing(Status on_both) {
  return opened().system().has_both() ? on_both : Status::one_sided;
}

void expect_reference(Plan& plan, const std::string& name, u32 count,
                      const std::function<u32(u32)>& at) {
  std::vector<u32> values(count);
  for (u32 i = 0; i < count; ++i) values[i] = at(i);
  plan.buffers[index_of(plan.buffers, name)].expected = data_of(values);
}

Plan plan_of_form(const std::string& name) {
  return plan_case(case_of("tests/pairs/forms/" + name + ".toml"), opened().device());
}

// A manifest of tests/pairs/forms, and what it should put in y[i].
struct Form {
  std::string name;
  u32 (*y)(u32 i);
};

void PrintTo(const Form& form, std::ostream* out) { *out << form.name; }

u32 affine(u32 i) { return 3 * i + 1; }

using DeviceForm = testing::TestWithParam<Form>;

TEST_P(DeviceForm, GivesTheReference) {
  Plan plan = plan_of_form(GetParam().name);
  expect_reference(plan, "y", kCount, GetParam().y);
  const Result result = PlanRun(opened(), plan).result();
  const bool has_kernel = GetParam().name != "one-side";
  EXPECT_EQ(result.status, has_kernel ? passing(Status::identical) : Status::one_sided)
      << explain(result);
  EXPECT_TRUE(result.sides.vulkan) << explain(result);
  require_no_validation_messages(opened());
}

INSTANTIATE_TEST_SUITE_P(
    Each, DeviceForm,
    testing::ValuesIn(std::vector<Form>{
        {"sides", affine},
        {"one-side", affine},
        {"compiled", affine},
        {"nvcc", affine},
        {"push", affine},
        {"templates", [](u32 i) { return 5 * i + 1; }},
        {"compiler-input", [](u32 i) { return 4 * i + 7; }},
        {"pipeline", [](u32 i) { return i / 2 - 2 + opened().device().subgroup_size; }},
        {"pointers", [](u32 i) { return 2 * i + 256; }},
        {"addresses", [](u32 i) { return 2 * (i + 1); }},
        {"structs", [](u32 i) { return 2 * i + 30 + 500; }},
        {"constants", [](u32 i) { return 3 * i + (i % 3 == 2 ? 100 : affine(i % 3)); }},
        {"repeat", [](u32 i) { return (i + 4) % kCount * 10000 + 1234; }},
    }),
    [](const auto& test) { return identifier(test.param.name); });

TEST(DevicePair, HasEveryKindOfBuffer) {
  Plan plan = plan_of_form("buffers");
  expect_reference(plan, "y", kCount / 2, [](u32 i) { return kCount - 1 - 2 * i; });
  expect_reference(plan, "count", 1, [](u32) { return kCount / 2; });
  expect_reference(plan, "lanes", kCount,
                   [](u32 i) { return i % opened().device().subgroup_size; });
  plan.buffers.back().expected = plan.buffers[index_of(plan.buffers, "odd")].contents;
  const Result result = PlanRun(opened(), plan).result();
  EXPECT_EQ(result.status, passing(Status::equivalent)) << explain(result);
}

TEST(DevicePair, ConstantMemoryHoldsWhileTimedAndIsNotLeftForTheNextCase) {
  LANEWISE_REQUIRE_SIDE(Api::cuda);
  Plan plan = plan_of_form("constants");
  {
    PlanRun timed(opened(), plan);
    timed.time();
    EXPECT_EQ(timed.result().status, Status::identical) << explain(timed.result());
  }
  plan.passes[1].cuda->constant_memory.clear();
  expect_reference(plan, "y", kCount, [](u32 i) { return i % 3 == 2 ? 100U : 0U; });
  EXPECT_FALSE(PlanRun(opened(), plan).has_findings(Api::cuda));
}

TEST(DevicePair, RunsItsReferenceOnlyWhenAllowed) {
  Case request = case_of("tests/pairs/forms/reference.toml", {"n=77", "scale=9"});
  EXPECT_THAT(explain(run_case(opened(), request)), HasSubstr("--run-reference"));
  EXPECT_FALSE(plan_case(request, opened().device()).buffers[1].expected);
  request.run_reference = true;
  EXPECT_EQ(values_of<u32>(plan_case(request, opened().device()).buffers[1].expected).at(76),
            9 * 76 + 1);
  EXPECT_EQ(run_case(opened(), request).status, passing(Status::identical));
}

TEST(DevicePair, BlockSumPassesAndItsNaivePortNeeds32Lanes) {
  EXPECT_EQ(checked("tests/pairs/block-sum").status, passing(Status::identical));
  const Result naive = checked("tests/pairs/assumes-32");
  if (opened().device().subgroup_size == 32) {
    EXPECT_EQ(naive.status, passing(Status::identical));
  } else {
    EXPECT_EQ(naive.findings.at(0).kind, FindingKind::differs);
    EXPECT_EQ(naive.findings[0].explanation->sides, "Vulkan differs from the reference");
  }
}

TEST(DevicePair, AStrayWriteAndAMissingOneAreLocated) {
  const auto only_finding = [](const std::string& pair) {
    const Result result = checked(pair);
    EXPECT_EQ(result.findings.size(), 1U) << explain(result);
    return result.findings.at(0);
  };
  const Finding stray = only_finding("tests/pairs/writes-past-end");
  EXPECT_EQ(stray.kind, FindingKind::out_of_bounds);
  EXPECT_EQ(stray.index, 1000);
  const Finding missing = only_finding("tests/pairs/skips-last");
  EXPECT_EQ(missing.kind, FindingKind::unwritten);
  EXPECT_EQ(missing.index, 999);
  EXPECT_EQ(missing.explanation->elements.at(0).block, 7U);
  EXPECT_EQ(missing.explanation->elements[0].lane, 103 % opened().device().subgroup_size);
}

TEST(DevicePair, SaysWhichSideLeftTheReference) {
  LANEWISE_REQUIRE_SIDE(Api::cuda);
  Plan plan = plan_of_form("sides");
  plan.passes[1].vulkan->shader.constants[1] = 4;
  const auto sides = [&] {
    return PlanRun(opened(), plan).result().findings.at(0).explanation->sides;
  };
  EXPECT_THAT(sides(), HasSubstr("no reference"));
  expect_reference(plan, "y", kCount, affine);
  EXPECT_EQ(sides(), "Vulkan differs from the reference, and CUDA agrees with it");
  expect_reference(plan, "y", kCount, [](u32 i) { return 4 * i + 1; });
  EXPECT_EQ(sides(), "CUDA differs from the reference, and Vulkan agrees with it");
}

TEST(DevicePair, WhatDisagreesWithTheShaderIsNamed) {
  const auto refused = [](const std::string& form, const std::function<void(Launch&)>& change) {
    Plan plan = plan_of_form(form);
    change(*plan.passes[0].vulkan);
    return refusal<Error>([&] { opened().backend(Api::vulkan)->prepare(plan); });
  };
  EXPECT_THAT(refused("push", [](Launch& launch) { launch.block = {32}; }),
              HasSubstr("local size of 64x1x1"));
  EXPECT_THAT(refused("push", [](Launch& launch) { launch.args.pop_back(); }),
              HasSubstr("2 bindings (x, y) and is given 1 buffer"));
  EXPECT_THAT(refused("push", [](Launch& launch) { launch.shader.push["cuont"] = 1; }),
              HasSubstr("no push constant 'cuont'"));
  EXPECT_THAT(refused("push", [](Launch& launch) { launch.shader.push["count"] = -1; }),
              HasSubstr("is u32 and is given -1"));
  EXPECT_THAT(refused("pipeline", [](Launch& launch) { launch.shader.constants[0] = 32; }),
              HasSubstr("differs from the block"));
  EXPECT_THAT(refused("pipeline", [](Launch& launch) { launch.shader.constants[9] = 1; }),
              HasSubstr("no specialization constant 9"));
  EXPECT_THAT(refused("pipeline", [](Launch& launch) { launch.shader.subgroup_size = 2; }),
              HasSubstr("requires subgroups of 2"));
  EXPECT_THAT(refused("pointers",
                      [](Launch& launch) { std::get<Pointer>(launch.args[1].value).offset = 1; }),
              HasSubstr("limit is multiples of"));
  EXPECT_THAT(refused("compiled", [](Launch& launch) { launch.code.source.text.resize(400); }),
              HasSubstr("is not valid SPIR-V"));
}

TEST(DevicePair, TheExamplesPass) {
  EXPECT_EQ(checked("examples/softmax").status, passing(Status::equivalent));
  EXPECT_EQ(checked("examples/rms-norm").status, passing(Status::equivalent));
  EXPECT_EQ(checked("examples/quantise").status, passing(Status::equivalent));
  EXPECT_EQ(checked("examples/count-hlsl").status, passing(Status::identical));
  EXPECT_EQ(checked("examples/argmax").status, passing(Status::identical));
}

TEST(DevicePair, EachPassIsTimed) {
  Case request = case_of("examples/argmax");
  request.timed = true;
  const Result result = run_case(opened(), request);
  for (const Api api : kApis) {
    if (opened().backend(api) == nullptr) continue;
    const std::vector<PassTime>& passes = result.sides[api].value().passes;
    ASSERT_EQ(passes.size(), 2U) << explain(result);
    EXPECT_EQ(passes[1].pass, 2U);
    EXPECT_GT(std::min(passes[0].median_us, passes[1].median_us), 0);
  }
}

}  // namespace
}  // namespace lanewise::test
