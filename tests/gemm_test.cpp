// gemm's references, and each of its forms.

#include <cmath>

#include <nlohmann/json.hpp>

#include "common/check/compare.hpp"
#include "common/run/plan_run.hpp"
#include "common/run/run_case.hpp"
#include "common/run/trial.hpp"
#include "course/exercises/matrices.hpp"
#include "course/selection/selection.hpp"
#include "tests/shell.hpp"

#ifdef LANEWISE_HAS_CUDA
#include "cuda/frontend/arguments.hpp"
#include "cuda/frontend/compiler.hpp"
#endif

namespace lanewise::test {
namespace {

// More rows and columns than the reference has different ones.
constexpr std::size_t kRows = 270;
constexpr std::size_t kColumns = 260;
constexpr std::size_t kDepth = 9;

Plan gemm_plan(const std::string& variant, bool timed, std::size_t depth = kDepth) {
  const Case request =
      Selection({.what = {"gemm/" + variant},
                 .sets = {fmt::format("m={}", kRows), fmt::format("n={}", kColumns),
                          fmt::format("k={}", depth)}})
          .cases(nominal_device())
          .front();
  PlanBuilder builder(nominal_device(), request.params, request.seed);
  (timed ? variant_of(request).timed_plan : variant_of(request).plan)(builder);
  return std::move(builder).finish();
}

const Buffer& buffer_of(const Plan& plan, const char* name) {
  return plan.buffers[index_of(plan.buffers, name)];
}

// By the definition, or with `magnitudes` of the terms' magnitudes.
std::vector<double> plain_product(const Plan& plan, bool magnitudes = false) {
  const std::vector<double> a = numbers_of(buffer_of(plan, "a"));
  const std::vector<double> b = numbers_of(buffer_of(plan, "b"));
  const std::size_t depth = a.size() / kRows;
  std::vector<double> c(kRows * kColumns);
  for (std::size_t i = 0; i < c.size(); ++i) {
    for (std::size_t d = 0; d < depth; ++d) {
      const double term = a[i / kColumns * depth + d] * b[d * kColumns + i % kColumns];
      c[i] += magnitudes ? std::fabs(term) : term;
    }
  }
  return c;
}

TEST(Gemm, TheReferenceIsTheProductAndExactInAnyOrder) {
  for (const char* type : {"f32", "f16", "bf16", "i8"}) {
    const Plan plan = gemm_plan(type, false);
    Buffer reference = buffer_of(plan, "c");
    reference.contents = reference.expected;
    EXPECT_EQ(numbers_of(reference), plain_product(plan)) << type;
    EXPECT_LE(std::ranges::max(plain_product(plan, true)), 1 << 24) << type;

    const std::vector<double> b = numbers_of(buffer_of(plan, "b"));
    const std::vector<double> by_columns = numbers_of(plan.baseline->buffers.back());
    for (std::size_t i = 0; i < b.size(); ++i)
      ASSERT_EQ(by_columns[i % kColumns * kDepth + i / kColumns], b[i]) << type;
  }
}

TEST(Gemm, TheExactValuesOfF32NeedMoreBitsThanTf32Has) {
  const Plan plan = gemm_plan("f32", false, 4096);
  for (const char* operand : {"a", "b"}) {
    EXPECT_TRUE(std::ranges::any_of(view_as<u32>(*buffer_of(plan, operand).contents),
                                    [](u32 bits) { return (bits & 0x1fff) != 0; }));
  }
}

TEST(Gemm, DenseValuesAreHeldToABoundInEachElement) {
  const Plan plan = gemm_plan("f16", true);
  const std::vector<double> exact = plain_product(plan);
  const Buffer& c = buffer_of(plan, "c");
  const auto first_wrong = [&](float added) {
    std::vector<float> got(exact.begin(), exact.end());
    got[got.size() - 2] += added;
    const auto wrong = compare(c.rule, c.type, *data_of(got), {});
    return wrong ? wrong->first : 0;
  };
  EXPECT_EQ(first_wrong(0), 0U);
  EXPECT_EQ(first_wrong(1e-4F), exact.size() - 2);
  EXPECT_EQ(first_wrong(NAN), exact.size() - 2);
}

TEST(Gemm, ADeviceWithoutMatricesSkipsByName) {
  Device plain = nominal_device();
  plain.matrix_shapes.clear();
  for (const Case& request :
       Selection({.what = {"gemm/*16*", "gemm/i8*", "wmma", "op-mma", "pitfall-matrix-layout"}})
           .cases(plain)) {
    const Value* form = find(request.params, "vulkan_form");
    if (form != nullptr && *form == Value("vector")) continue;  // It uses none.
    EXPECT_THAT(refusal<Unsupported>([&] { plan_case(request, plain); }),
                testing::HasSubstr("VK_KHR_cooperative_matrix"));
  }
}

using CliWmma = Shell;

TEST_F(CliWmma, TheSimulatorSaysNothingOfHowHardwareRounds) {
  const Outcome run = lanewise("check wmma/f16 --device sim");
  if (run.out.find("toolchain is too old") != std::string::npos) GTEST_SKIP() << run.out;
  EXPECT_EQ(run.code, 0) << run.out;
  EXPECT_THAT(run.out, testing::HasSubstr("d: within"));
  EXPECT_THAT(run.out, testing::Not(testing::ContainsRegex("same_bits|correctly_rounded")));
}

TEST(Gemm, TheTunedKernelsCompileForAmpereToo) {
#ifdef LANEWISE_HAS_CUDA
  Device ampere = nominal_device();
  ampere.sm_limits = SmLimits{.shared_bytes = 100 << 10, .shared_reserved = 1 << 10};
  for (const Case& request :
       Selection({.what = {"gemm/bf16"}, .sets = {"tile=128", "cuda_form=pipelined,packed"}})
           .cases(ampere)) {
    for (const Pass& pass : plan_case(request, ampere).passes) {
      if (!pass.cuda) continue;  // Only the shader's form has it.
      EXPECT_EQ(cuda::compile(pass.cuda->code, 86).stats.stack_bytes, 0U);
      EXPECT_LE(pass.cuda->shared_bytes, 99U << 10);
    }
  }
#else
  GTEST_SKIP() << "this build is Vulkan-only";
#endif
}

TEST(Gemm, TheBulkFormIsForHopperAlone) {
  Device gpu = nominal_device();
  gpu.sm_limits =
      SmLimits{.shared_bytes = 228 << 10, .shared_reserved = 1 << 10, .architecture = 86};
  const auto plan = [&](const char* type, const char* form) {
    return plan_case(Selection({.what = {type}, .sets = {form}}).cases(gpu).front(), gpu);
  };
  EXPECT_THAT(refusal<Unsupported>([&] { plan("gemm/f16", "cuda_form=bulk"); }),
              testing::HasSubstr("compute capability 9.0"));
  gpu.sm_limits->architecture = 90;
  EXPECT_THAT(refusal<Unsupported>([&] { plan("gemm/f16", "vulkan_form=bulk"); }),
              testing::HasSubstr("needs CUDA"));
  EXPECT_LE(plan("gemm/f16", "cuda_form=bulk").passes.back().cuda->shared_bytes, 227U << 10);
#ifdef LANEWISE_HAS_CUDA
  const Launch launch = plan("gemm/i8", "cuda_form=bulk-128x64-k2").passes.back().cuda.value();
  const cuda::CompiledKernel kernel = cuda::compile(launch.code, 90);
  EXPECT_EQ(kernel.stats.stack_bytes, 0U);
  EXPECT_EQ(cuda::pack_arguments(launch, kernel.entry, [](const Pointer&) { return 0; }).size(),
            6U);
#endif
}

class DeviceGemm : public testing::TestWithParam<std::pair<const char*, const char*>> {};

TEST_P(DeviceGemm, IsRightWithEachTileAtRaggedSizes) {
  const auto [type, form] = GetParam();
  const bool on_cpu = opened().device().is_cpu();
  for (const char* tile : {"tile=32", "tile=64", "tile=128"}) {
    if (on_cpu && tile == std::string_view("tile=128")) continue;  // It takes minutes to compile.
    std::vector<std::string> sets{"m=1100", "n=260", on_cpu ? "k=70" : "k=1100", tile};
    for (const Api api : kApis) sets.push_back(form_param(api) + '=' + form);
    const Result result = run_case(opened(), case_of(fmt::format("gemm/{}", type), sets));
    if (on_cpu && result.status == Status::skipped && type != std::string_view("f32"))
      GTEST_SKIP() << result.reason;
    EXPECT_EQ(result.status, on_cpu ? Status::one_sided : Status::identical) << explain(result);
  }
}

INSTANTIATE_TEST_SUITE_P(Each, DeviceGemm,
                         testing::Values(std::pair("f32", "staged"), std::pair("f16", "staged"),
                                         std::pair("f16", "pipelined"), std::pair("f16", "packed"),
                                         std::pair("f16", "direct"), std::pair("bf16", "staged"),
                                         std::pair("bf16", "pipelined"),
                                         std::pair("bf16", "packed"), std::pair("i8", "staged"),
                                         std::pair("i8", "pipelined")),
                         [](const auto& test) {
                           return fmt::format("{}_{}", test.param.first, test.param.second);
                         });

// Too slow to compile on a CPU driver, where the edge cases try one recipe of each method.
TEST(DeviceGemmRun, EveryFormIsRightWholeAndSplit) {
  LANEWISE_REQUIRE_SIDE(Api::cuda);
  for (const char* type : {"gemm/f32", "gemm/bf16", "gemm/i8"}) {
    Case request = case_of(type, {"m=150", "n=300", "k=1100"});
    const auto& forms =
        std::ranges::find(variant_of(request).params, "cuda_form", &Param::name)->choices;
    for (const Api api : kApis) {
      std::vector<Settings> candidates;
      for (const Value& form : forms) {
        for (const i64 split : {1, 3})
          candidates.push_back(
              {{form_param(api), form}, {std::string(key(api)) + "_split", split}});
      }
      const Trial trial = try_candidates(opened(), request, api, candidates);
      EXPECT_FALSE(trial.wrong) << type << ' ' << to_string(candidates[trial.wrong.value_or(0)]);
      EXPECT_TRUE(trial.fastest) << type;
    }
  }
}

TEST(DeviceGemmRun, ASplitProductRepeatsBitForBit) {
  const Case request =
      case_of("gemm/f32", {"m=2", "n=64", "k=1024", "cuda_form=vector", "vulkan_form=vector",
                           "cuda_split=4", "vulkan_split=4"});
  Plan plan = further_plan(opened(), request, variant_of(request).timed_plan);
  plan.runs = 4;
  const PlanRun run(opened(), plan);
  EXPECT_THAT(run.result().findings, testing::IsEmpty());
  const std::size_t c = index_of(plan.buffers, "c");
  for (const Api api : kApis) {
    if (run.side(api) == nullptr) continue;
    for (const Outputs& outputs : run.side(api)->runs())
      EXPECT_TRUE(*outputs[c] == *run.side(api)->runs().front()[c]);
  }
}

using CliTune = Shell;

TEST_F(CliTune, LaterRunsTakeWhatItKeptAndSaySo) {
  const std::string sizes = " gemm/f32 --api vulkan --set m=1 --set n=32";
  const auto kept = [&](const std::string& command) {
    return shell("XDG_STATE_HOME=$PWD/state lanewise " + command);
  };
  const Outcome tuned = kept("tune" + sizes + " --set k=64");
  ASSERT_EQ(tuned.code, 0) << tuned.out << tuned.err;
  const Value form =
      decode_settings(
          Json::parse(shell("cat state/lanewise/tuning/*").out).at("entries").at(0).at("params"))
          .at(0)
          .value;
  const auto result = [&](const std::string& more) {
    EXPECT_EQ(kept("check" + sizes + " --no-simulate --json r.json " + more).code, 0);
    return report("r.json").results.at(0);
  };
  const Result later = result("--set k=64");
  EXPECT_EQ(*find(later.params, "vulkan_form"), form);
  EXPECT_THAT(texts_of(later.notes),
              testing::Contains(testing::HasSubstr("`lanewise tune` measured here")));
  EXPECT_EQ(*find(result("--set k=68").params, "vulkan_form"), Value(kFastestForm));
  EXPECT_EQ(*find(result("--set k=64 --set tile=64").params, "vulkan_form"), Value(kFastestForm));

  shell(R"(sed -i 's/"vulkan_form":"/&gone-/' state/lanewise/tuning/*)");
  EXPECT_EQ(*find(result("--set k=64").params, "vulkan_form"), Value(kFastestForm));
  shell("sed -i 1d state/lanewise/tuning/*");
  const Outcome damaged = kept("check" + sizes);
  EXPECT_EQ(damaged.code, 2);
  EXPECT_THAT(damaged.err, testing::HasSubstr("is not a card's tuning"));
}

TEST_F(CliTune, RefusesWhatItCannotTune) {
  EXPECT_THAT(lanewise("tune vector-add").err, testing::HasSubstr("nothing to tune"));
  EXPECT_THAT(lanewise("tune gemm --set tile=64").err, testing::HasSubstr("takes only sizes"));
  EXPECT_EQ(lanewise("tune gemm --device sim").code, 3);
}

TEST(DeviceGemmRun, ATrialNeverChoosesAWrongCandidate) {
  static const Variant kHalfRight{.plan = [](PlanBuilder& plan) {
    plan.output<u32>("y", 4)[0] = plan.number("expected");
    plan.clear("y");
  }};
  static const Planner kPlanner{[](const Case&) -> const Variant& { return kHalfRight; }, nullptr};
  const Case request{.params = {{"expected", 0}}, .planner = &kPlanner};
  const std::vector<Settings> candidates{{{"expected", 1}}, {{"expected", 0}}};
  const Trial trial = try_candidates(opened(), request, std::nullopt, candidates);
  EXPECT_EQ(trial.wrong, 0U);
  EXPECT_EQ(trial.fastest, 1U);
  EXPECT_FALSE(trial.times_us[0]);
}

TEST(DeviceGemmRun, ASideRunsTheFormThatWonItsTrialUnlessOneIsSet) {
  const auto run = [](const std::string& form, bool timed) {
    Case request = case_of("gemm/f16", {"m=64", "n=64", "k=64", "vulkan_form=" + form});
    request.timed = timed;
    Result result = run_case(opened(), request);
    EXPECT_EQ(result.params, request.params);  // so that two runs have the same cases
    return result;
  };
  const Result tried = run("fastest", true);
  if (lacks_matrices(tried)) GTEST_SKIP() << tried.reason;
  ASSERT_TRUE(tried.sides.vulkan) << explain(tried);
  const SideResult& chosen = *tried.sides.vulkan;
  ASSERT_TRUE(chosen.forms.times_us.contains("staged"));
  const SideResult set = run(chosen.forms.fastest, true).sides.vulkan.value();
  EXPECT_EQ(set.kernels, chosen.kernels);
  EXPECT_THAT(set.forms.times_us, testing::IsEmpty());
  EXPECT_THAT(run("fastest", false).sides.vulkan.value().forms.times_us, testing::IsEmpty());
}

TEST(DeviceGemmRun, ChecksExactValuesAndThenTimesDenseOnes) {
  Case request = case_of("gemm/f32", {"m=64", "n=64", "k=64"});
  EXPECT_THAT(run_case(opened(), request).rules, testing::IsEmpty());
  request.timed = true;
  const Result result = run_case(opened(), request);
  EXPECT_EQ(result.status, opened().system().has_both() ? Status::identical : Status::one_sided);
  EXPECT_TRUE(result.median_us(Api::vulkan));
  EXPECT_THAT(result.rules.at(0).reason, testing::HasSubstr("dense"));
}

}  // namespace
}  // namespace lanewise::test
