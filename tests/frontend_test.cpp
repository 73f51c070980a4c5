// What the shader's front end makes of today's features, and of SPIR-V from other compilers.

#include <spirv-tools/libspirv.hpp>

#include "common/io/files.hpp"
#include "common/run/plan_run.hpp"
#include "common/text.hpp"
#include "tests/support.hpp"
#include "vulkan/backend/pipeline.hpp"
#include "vulkan/frontend/compiler.hpp"
#include "vulkan/frontend/inspect.hpp"

namespace lanewise::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

bool has_old_toolchain() {
  return vulkan::compiler_version().find("glslang 12.") != std::string::npos;
}

struct NewFeature {
  std::string need;
  std::string extensions;
  std::string type;  // of y
  std::string element;
  std::string main;

  [[nodiscard]] Launch launch() const {
    std::string text = "#version 450\n";
    for (const std::string& name : split(extensions, ' '))
      text += "#extension GL_" + name + " : require\n";
    text += "layout(local_size_x = 32) in;\nlayout(binding = 0) buffer Y { " + type + " y[]; };\n" +
            main;
    return {{.source = {"new.comp", text}, .vulkan_minor = 3}, {}, {32}, {"y"}};
  }
};

void PrintTo(const NewFeature& feature, std::ostream* out) { *out << feature.need; }

std::vector<NewFeature> new_features() {
  const std::string matrices =
      "KHR_cooperative_matrix KHR_memory_scope_semantics "
      "EXT_shader_explicit_arithmetic_types_float16";
  return {{"cooperativeMatrix", matrices, "float16_t", "f16", R"(
        #define MATRIX(use) coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUse##use>
        void main() {
          coopMatStore(coopMatMulAdd(MATRIX(A)(1), MATRIX(B)(1), MATRIX(Accumulator)(0)), y, 0, 16, 0);
        })"},
          {"cooperativeMatrixTensorAddressing", matrices + " NV_cooperative_matrix2", "float16_t",
           "f16", R"(
        void main() {
          coopmat<float16_t, gl_ScopeWorkgroup, 32, 32, gl_MatrixUseAccumulator> m;
          const tensorLayoutNV<2> shape = setTensorLayoutDimensionNV(createTensorLayoutNV(2), 32, 32);
          coopMatLoadTensorNV(m, y, 0, shape);
          coopMatStoreTensorNV(m + m, y, 0, shape);
        })"},
          {"shaderBFloat16Type", "EXT_bfloat16", "bfloat16_t", "bf16",
           "void main() { y[0] = bfloat16_t(float(y[1])); }"},
          {"shaderFloat8", "EXT_float_e4m3", "floate4m3_t", "f8e4m3",
           "void main() { y[0] = floate4m3_t(float(y[1])); }"},
          {"shaderFloat8", "EXT_float_e5m2", "floate5m2_t", "f8e5m2",
           "void main() { y[0] = floate5m2_t(float(y[1])); }"},
          {"shaderIntegerDotProduct", "EXT_integer_dot_product", "int", "i32",
           "void main() { y[0] = dotPacked4x8EXT(y[1], y[2]); }"},
          {"shaderSubgroupRotate", "KHR_shader_subgroup_rotate", "uint", "u32",
           "void main() { y[0] = subgroupRotate(y[1], 1); }"},
          {"shaderMaximalReconvergence", "EXT_maximal_reconvergence", "uint", "u32",
           "void main() [[maximally_reconverges]] { y[0] = 1; }"}};
}

using Toolchain = testing::TestWithParam<NewFeature>;

TEST_P(Toolchain, CompilesAndReflects) {
  if (has_old_toolchain()) GTEST_SKIP() << vulkan::compiler_version() << " is older than this";
  const Launch launch = GetParam().launch();
  const auto interface = vulkan::reflect(vulkan::Shader(vulkan::compile(launch.code), launch), {});
  EXPECT_THAT(interface.needs, Contains(testing::Field(&vulkan::Need::name, GetParam().need)));
  EXPECT_THAT(interface.needs, testing::Each(testing::Field(&vulkan::Need::is_known, true)));
  EXPECT_EQ(interface.bindings.at(0).element.name(), GetParam().element);
  if (GetParam().need != "cooperativeMatrix") return;
  EXPECT_THAT(interface.matrix_shapes,
              testing::ElementsAre(MatrixShape{16, 16, 16, "f16", "f16", "f16"}));
}

TEST_P(Toolchain, SaysInOneLineWhenItIsTooOld) {
  if (!has_old_toolchain()) GTEST_SKIP() << "this toolchain is current";
  EXPECT_THAT(refusal([] { vulkan::compile(GetParam().launch().code); }),
              AllOf(HasSubstr("uses GL_"), HasSubstr("VULKAN_SDK"), Not(HasSubstr("\n"))));
}

INSTANTIATE_TEST_SUITE_P(Each, Toolchain, testing::ValuesIn(new_features()), [](const auto& test) {
  return test.param.need + "_" + test.param.element;
});

// A module with no names and two entry points, which store the push constants at bytes 0 and 8.
Plan stripped_plan(const std::string& preamble = "", const std::string& modes = "") {
  const auto function = [](const char* name, const char* member) {
    return fmt::format(R"(%{0} = OpFunction %void None %fn  %{0}0 = OpLabel
      %{0}1 = OpAccessChain %in %push %{1}  %{0}2 = OpLoad %uint %{0}1
      %{0}3 = OpAccessChain %out %y %zero  OpStore %{0}3 %{0}2  OpReturn  OpFunctionEnd )",
                       name, member);
  };
  vulkan::Spirv words;
  EXPECT_TRUE(spvtools::SpirvTools(SPV_ENV_VULKAN_1_1)
                  .Assemble("OpCapability Shader " + preamble + R"(
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %a "first"  OpEntryPoint GLCompute %b "second"
    OpExecutionMode %a LocalSize 1 1 1  OpExecutionMode %b LocalSize 1 1 1 )" +
                                modes + R"(
    OpDecorate %Y Block  OpMemberDecorate %Y 0 Offset 0
    OpDecorate %y DescriptorSet 0  OpDecorate %y Binding 0
    OpDecorate %P Block  OpMemberDecorate %P 0 Offset 0  OpMemberDecorate %P 1 Offset 8
    %void = OpTypeVoid  %fn = OpTypeFunction %void  %uint = OpTypeInt 32 0
    %zero = OpConstant %uint 0  %one = OpConstant %uint 1
    %Y = OpTypeStruct %uint  %toY = OpTypePointer StorageBuffer %Y  %y = OpVariable %toY StorageBuffer
    %P = OpTypeStruct %uint %uint  %toP = OpTypePointer PushConstant %P  %push = OpVariable %toP PushConstant
    %in = OpTypePointer PushConstant %uint  %out = OpTypePointer StorageBuffer %uint )" +
                                function("a", "zero") + function("b", "one"),
                            &words));
  const Code code{.source = {"two.spv", std::string(text_of(std::as_bytes(std::span(words))))},
                  .compiler = Compiler::none};
  return {.buffers = {{.name = "y", .count = 1, .role = Role::output}},
          .passes = {{.vulkan = Launch{
                          .code = code, .args = {"y"}, .shader = {.push = {{"0", 5}, {"8", 7}}}}}}};
}

TEST(DeviceSpirv, EntryChoosesAndPushGoesByOffset) {
  Plan plan = stripped_plan();
  Launch& launch = *plan.passes[0].vulkan;
  EXPECT_THAT(vulkan::inspect(plan).notes, Contains(HasSubstr("first, second")));
  for (const auto& [entry, value] : {std::pair("", 5U), {"first", 5U}, {"second", 7U}}) {
    launch.code.entry_point = entry;
    plan.buffers[0].expected = data_of<u32>({value});
    EXPECT_EQ(PlanRun(opened(), plan).result().status, Status::one_sided) << entry;
  }
  launch.shader.push["4"] = 1;
  EXPECT_THAT(refusal([&] { vulkan::inspect(plan); }), HasSubstr("no push constant at byte 4"));
  launch.code.entry_point = "secnod";
  EXPECT_THAT(refusal([&] { vulkan::inspect(plan); }), HasSubstr("did you mean 'second'"));
}

TEST(DeviceSpirv, WhatVulkanDoesNotKnowIsSkippedByName) {
  const Plan plan = stripped_plan(R"(OpExtension "SPV_ACME_unheard_of")");
  EXPECT_THAT(refusal<Unsupported>([&] { PlanRun(opened(), plan); }),
              HasSubstr("SPV_ACME_unheard_of"));
}

TEST(Spirv, FloatControlsAreNeededByWidth) {
  const Plan plan =
      stripped_plan(R"(OpCapability DenormPreserve OpExtension "SPV_KHR_float_controls")",
                    "OpExecutionMode %a DenormPreserve 32");
  EXPECT_THAT(
      vulkan::inspect(plan).needs.features,
      AllOf(Contains("shaderDenormPreserveFloat32"), Not(Contains("shaderDenormPreserveFloat16"))));
}

// The number of CooperativeMatrixKHR, and then one that no registry has.
TEST(Spirv, ACapabilityNewerThanTheToolchainIsSkippedOrNamedInOneLine) {
  for (const char* number : {"6022", "65000"}) {
    if (!has_old_toolchain() && number == std::string("6022")) continue;
    const Plan plan =
        stripped_plan(fmt::format(R"(!0x00020011 !{} OpExtension "SPV_ACME_new")", number));
    EXPECT_THAT(refusal<Error>([&] { vulkan::inspect(plan); }),
                AllOf(HasSubstr("SPV_ACME_new"), HasSubstr("does not know"), Not(HasSubstr("\n"))));
  }
}

// RADV on Polaris has 64 lanes, and lets no pipeline require a width.
TEST(RequiredWidth, TheDevicesOnlyOneIsAccepted) {
  vulkan::Adapter polaris;
  polaris.device.subgroup_size = 64;
  polaris.has_one_width = true;
  EXPECT_EQ(vulkan::required_subgroup_size(polaris, {}, {.subgroup_size = 64}), 0U);
  EXPECT_THAT(refusal<Unsupported>(
                  [&] { vulkan::required_subgroup_size(polaris, {}, {.subgroup_size = 32}); }),
              HasSubstr("subgroups of 32"));
}

}  // namespace
}  // namespace lanewise::test
