// Every exercise and variant, at its defaults and its edge sizes.

#include <map>
#include <set>

#include "common/run/run_case.hpp"
#include "common/text.hpp"
#include "course/selection/selection.hpp"
#include "tests/support.hpp"

#ifdef LANEWISE_HAS_CUDA
#include "cuda/frontend/compiler.hpp"
#endif

namespace lanewise::test {
namespace {

// The only outputs that may be held to less than bit for bit.
bool may_differ(const Case& request) {
  const Value* distribution = find(request.params, "distribution");
  return request.name() == "active-mask/branched" || request.exercise == "block-order" ||
         request.exercise == "occupancy" || request.exercise == "wmma" ||
         request.exercise == "texture" || request.exercise == "puzzle-softmax" ||
         (request.exercise == "sum" && *distribution == Value("general"));
}

// The only cases that a CPU driver may lack the means for.
bool is_about_a_feature(const Case& request) {
  const bool builtin = request.variant == "builtin";
  return request.variant == "partition" || request.variant == "uniform" ||
         request.variant == "votes-nv" ||
         (builtin && request.exercise.starts_with("op-clustered")) ||
         (request.exercise.starts_with("op-atomic") &&
          *find(request.params, "type") == Value("f64"));
}

class DeviceExercise : public testing::TestWithParam<Case> {
 protected:
  // Both halves look at one run.
  static const Result& result() {
    static std::map<std::string, Result> results;
    const std::string name = testing::PrintToString(GetParam());
    if (!results.contains(name)) results[name] = run_case(opened(), GetParam());
    return results[name];
  }
};

TEST_P(DeviceExercise, VulkanMatchesTheReference) {
  LANEWISE_REQUIRE_SIDE(Api::vulkan);
  if (opened().device().is_cpu() && is_about_a_feature(GetParam()) &&
      result().reason.ends_with("which this device lacks")) {
    GTEST_SKIP() << result().reason;
  }
  if (lacks_matrices(result())) GTEST_SKIP() << result().reason;
  ASSERT_TRUE(result().sides.vulkan) << explain(result());
  EXPECT_THAT(result().status,
              testing::AnyOf(Status::one_sided, Status::identical, Status::equivalent))
      << explain(result());
}

TEST_P(DeviceExercise, CudaIsIdenticalToVulkan) {
  LANEWISE_REQUIRE_SIDE(Api::cuda);
  EXPECT_EQ(result().status, may_differ(GetParam()) ? Status::equivalent : Status::identical)
      << explain(result());
}

// A run that names no device must not open one merely to list its tests.
std::vector<Case> cases_under_test() {
  auto cases = environment("LANEWISE_TEST_DEVICE") ? all_cases(opened().device()) : all_cases();
  // The lessons' naive ports are meant to go wrong, and lessons_test.cpp holds them to that.
  std::erase_if(cases, [](const Case& request) { return variant_of(request).naive; });
  return cases;
}

INSTANTIATE_TEST_SUITE_P(All, DeviceExercise, testing::ValuesIn(cases_under_test()),
                         [](const auto& test) {
                           return identifier(testing::PrintToString(test.param));
                         });

TEST(Catalog, EveryKernelCompiles) {
#ifdef LANEWISE_HAS_CUDA
  std::set<std::string> compiled;
  std::set<std::string> files;
  const auto compile = [&](const Code& code) {
    if (!compiled.insert(code.fingerprint()).second) return;
    files.insert(code.source.name);
    EXPECT_FALSE(cuda::compile(code, 90).cubin.empty()) << code.entry;
  };
  for (const Case& request : all_cases()) {
    for (const Pass& pass : plan_case(request, nominal_device()).passes) compile(pass.cuda->code);
  }
  Device gpu = nominal_device();
  gpu.sm_limits = SmLimits{.architecture = 90};
  for (const Case& request :
       Selection({.what = {"gemm/f16"}, .sets = {"cuda_form=pipelined,packed,direct,bulk"}})
           .cases(gpu)) {
    for (const Pass& pass : plan_case(request, gpu).passes) compile(pass.cuda->code);
  }
  compile(embedded_code("cuda/kernels/gate.cu", "gate", {}));
  compile(embedded_code("cuda/kernels/probe.cu", "count_lanes", {}));
  compile(embedded_code("cuda/kernels/calibrate.cu", "copy", {}));
  for (const EmbeddedFile& file : embedded_files()) {
    // The course's whole programs are built and run by its own tests.
    if (!file.path.ends_with(".cu") || file.path.starts_with("course/programs/")) continue;
    EXPECT_TRUE(files.contains(std::string(file.path))) << file.path << " is never compiled";
  }
#else
  GTEST_SKIP() << "this build is Vulkan-only";
#endif
}

TEST(Catalog, EveryOutputHasAReferenceOrAStatedInvariant) {
  for (const Case& request : all_cases()) {
    for (const Buffer& buffer : plan_case(request, nominal_device()).buffers) {
      if (buffer.role != Role::output) continue;
      EXPECT_TRUE(buffer.expected || std::holds_alternative<Invariant>(buffer.rule.test))
          << request.name();
      EXPECT_TRUE(buffer.rule.is_exact() || (may_differ(request) && !buffer.rule.reason.empty()))
          << request.name();
    }
  }
}

TEST(Catalog, EveryCaseCanBePastedBack) {
  for (const Case& request : all_cases()) {
    SelectionOptions pasted{.what = {request.name()}, .timed = true};
    for (const Setting& setting : request.params)
      pasted.sets.push_back(to_string(Settings{setting}));
    const auto cases = Selection(pasted).cases(nominal_device());
    ASSERT_EQ(cases.size(), 1U) << request.name();
    EXPECT_EQ(cases[0].params, request.params) << request.name();
  }
}

TEST(Catalog, TheSeedDecidesTheInput) {
  Case request = case_of("vector-add/plain", {"n=100"});
  const auto input = [&] { return *plan_case(request, nominal_device()).buffers[0].contents; };
  const Bytes first = input();
  EXPECT_EQ(input(), first);
  request.seed = 2;
  EXPECT_NE(input(), first);
}

TEST(Catalog, DefaultSizesShrinkToFitTheDevice) {
  Device gpu = nominal_device();
  gpu.kind = DeviceKind::discrete;
  const auto default_n = [&] {
    return *find(Selection({.what = {"reduce/u32"}}).cases(gpu)[0].params, "n");
  };
  EXPECT_EQ(default_n(), Value(1 << 25));
  gpu.memory_bytes = u64{80} << 30;
  gpu.max_buffer_bytes = 0xffffffff;
  EXPECT_EQ(default_n(), Value(1 << 28));
}

}  // namespace
}  // namespace lanewise::test
