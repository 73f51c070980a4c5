// A user's pair exits 0 only for what was examined, as it was written and at the size that was
// asked.

#include "common/result/exit_code.hpp"
#include "tests/starter_pair.hpp"
#include "verify/variations/joint_verdict.hpp"

namespace lanewise::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class CliExitCode : public KernelPair {
 protected:
  // k/pair.toml, for a kernel alone. `body` is line 2, and has y, which starts as zeros, and i.
  void write_kernel(const std::string& body, const std::string& attribute = "") {
    write_text(folder / "k/k.cu",
               fmt::format(
                   "__global__ void {} k(unsigned* y) {{ const unsigned i = threadIdx.x;\n{}\n}}\n",
                   attribute, body));
    write_text(folder / "k/pair.toml",
               "buffers.y = { type = 'u32', count = 128, fill = 0, output = true }\n[[pass]]\n"
               "cuda = { file = 'k.cu', kernel = 'k' }\ngrid = [1]\nblock = [64]\nargs = ['y']\n");
  }

  FindingKind kernels_fault(const std::string& body) {
    write_kernel(body);
    return checked("k --device sim", 1).findings.at(0).kind;
  }

  // s/pair.toml, with 2^28 threads, which is past the budget. Each has the element x[i], which is
  // i.
  void write_huge_pair(const std::string& kernel, const std::string& shader,
                       const std::string& outputs = "'n'") {
    write_text(folder / "s/s.cu",
               fmt::format(R"(__global__ void k(const unsigned* x, unsigned* y) {{
const unsigned i = (blockIdx.y * gridDim.x + blockIdx.x) * 64 + threadIdx.x; {} }})",
                           kernel));
    write_text(folder / "s/s.comp", fmt::format(R"(#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer X {{ uint x[]; }};
layout(binding = 1) buffer Y {{ uint y[]; }};
void main() {{ const uint i = gl_GlobalInvocationID.y * gl_NumWorkGroups.x * 64 + gl_GlobalInvocationID.x; {} }})",
                                                shader));
    write_text(folder / "s/pair.toml", fmt::format(R"(params.n = 268435456
buffers.x = {{ type = 'u32', count = 'n', fill = 'iota' }}
buffers.y = {{ type = 'u32', count = {}, fill = 0, output = true }}
[[pass]]
cuda = {{ file = 's.cu', kernel = 'k' }}
glsl.file = 's.comp'
grid = [128, 'n / 8192']
block = [64]
args = ['x', 'y'])",
                                                   outputs));
  }

  static auto is_gap(GapKind kind) { return Field(&Gap::kind, kind); }
};

TEST_F(CliExitCode, EachElementHasItsOwnDoubt) {
  const std::string exp = "y[i] = expf(i - 32.5f);";
  write_pair(exp, "y[i] = exp(i - 32.5);", "f32");
  EXPECT_THAT(checked("s --device sim", 3).gaps, ElementsAre(is_gap(GapKind::undecided)));
  write_pair(exp, "y[i] = exp(i - 32.5) * (i == 9 ? 1.01 : 1);", "f32");
  const Finding small = checked("s --device sim", 1).findings.at(0);
  EXPECT_EQ(small.index, 9);
  EXPECT_EQ(small.explanation.value().wrong, 1U);

  // Every element is a tie, which may go either way and no further.
  write_pair("y[i] = roundf(i + 0.5f);", "y[i] = round(i + 0.5) + 7;", "f32");
  EXPECT_EQ(checked("s --device sim", 1).findings.at(0).explanation.value().wrong, 64U);
}

TEST_F(CliExitCode, ALastBitsDifferenceNamesTheRuleThatAllowsIt) {
  write_pair("y[i] = i;", "y[i] = i == 0 ? 1e-6 : uintBitsToFloat(floatBitsToUint(i) + 2);", "f32");
  const std::string rule = "compare = { ulp = 2, atol = 1.0e-06 }";
  EXPECT_THAT(checked("s --device sim", 1).findings.at(0).explanation.value().patterns,
              Contains(HasSubstr(rule)));
  edit("s/pair.toml", "output = true", "output = true, " + rule);
  checked("s --device sim", 0);
  edit("s/pair.toml", "ulp = 2", "ulp = 1");
  checked("s --device sim", 1);
}

TEST_F(CliExitCode, TruncationIsNamed) {
  write_pair("y[i] = (i + 2) / 4;", "y[i] = i / 4;");
  EXPECT_THAT(checked("s --device sim", 1).findings.at(0).explanation.value().patterns,
              Contains(HasSubstr("truncation in place of rounding")));
}

TEST_F(CliExitCode, AKernelAlonePassesAndSaysWhatWasChecked) {
  write_kernel("y[i] = i;");
  const Outcome run = lanewise("check k --portability --details --json r.json");
  EXPECT_EQ(run.code, 0) << run.out;
  EXPECT_THAT(run.out, AllOf(HasSubstr("optimised and as written"), Not(HasSubstr("--api"))));
  EXPECT_EQ(report("r.json").results.at(0).kernel_check.value().kernels.at(0).occupancy_percent,
            100);
  checked("k --strict", 3);
  checked("k", 0, "VK_DRIVER_FILES=/nonexistent");
}

TEST_F(CliExitCode, ASideThatWasNotExaminedIsNoPass) {
  write_pair("y[i] = texCubemap<float>(i, 1, 1, 1);", "y[i] = i;");
  EXPECT_THAT(checked("s p --junit r.xml", 3).gaps, ElementsAre(is_gap(GapKind::not_covered)));
  EXPECT_THAT(read_text(folder / "r.xml"), HasSubstr(R"(errors="1")"));
  checked("s --api vulkan", 0);
  checked("p", 3, "LANEWISE_CUDA_HOME=/nonexistent");
  // A finding outranks it.
  write_pair("y[i] = texCubemap<float>(i, 1, 1, 1);", "y[0] = i;");
  checked("s", 1);
}

TEST_F(CliExitCode, ALaunchThatCudaWouldRefuseIsAFinding) {
  write_kernel("y[i] = i;", "__launch_bounds__(32)");
  for (const char* flags : {"", "--device sim", "--no-simulate"})
    EXPECT_EQ(checked(std::string("k ") + flags, 1).findings.at(0).kind, FindingKind::over_limit);
  edit("k/pair.toml", "[64]", "[32]");
  checked("k", 0);
}

TEST_F(CliExitCode, AShaderAloneIsSimulatedAtItsOwnLanes) {
  write_shader(std::string(kDeclaresY) +
               "shared uint s[64];\nvoid main() { s[i] = i; y[i] = s[i ^ 1]; }");
  EXPECT_EQ(checked("s", 1).simulated.value().findings.at(0).kind, FindingKind::race);

  write_shader(std::string("#extension GL_KHR_shader_subgroup_basic : require\n") + kDeclaresY +
               "void main() { y[gl_SubgroupInvocationID] = 7; }");
  checked("s", 1);
  edit("s/pair.toml", "[buffers]", "lanes = [64]\n[buffers]");
  EXPECT_THAT(checked("s --portability", 0).simulated.value().lanes, ElementsAre(64));
}

TEST_F(CliExitCode, WhatTheDriverWroteIsHeldToTheKernel) {
  write_pair("y[i] = __reduce_add_sync(~0u, 1u);", "y[i] = subgroupAdd(1u);");
  const Result narrow = checked("s", 1);
  EXPECT_EQ(narrow.simulated.value().status, Status::identical);
  EXPECT_THAT(narrow.findings.at(0).message, HasSubstr("y[0] is 8, not 32"));
  // A driver is free not to fuse.
  write_pair("y[i] = i * 0.37f + 1.1f;", "y[i] = i * 0.37 + 1.1;", "f32");
  checked("s", 0);
}

TEST_F(CliExitCode, AKernelIsJudgedAsItIsWritten) {
  EXPECT_EQ(kernels_fault("unsigned v; if (y[i] == 1) v = i; y[i] = v;"),
            FindingKind::uninitialized);
  EXPECT_EQ(kernels_fault("__shared__ unsigned s; s = i; y[i] = s;"), FindingKind::race);

  // The optimiser has every thread load s[0].
  const std::string right =
      "__shared__ unsigned s[64]; s[i] = y[i]; unsigned v = y[i]; if (i == 0) v += s[0]; y[i] = v "
      "+ 1;";
  write_kernel(right);
  checked("k --device sim", 0);
  write_kernel(right + " if (i == 63) y[64] = texCubemap<float>(i, 1, 1, 1);");
  EXPECT_THAT(checked("k --device sim", 3).findings, IsEmpty());
}

TEST_F(CliExitCode, ARaceThroughTheReadOnlyCacheStands) {
  write_text(
      folder / "p/square.cu",
      R"(__global__ void square(const unsigned* __restrict__ x, unsigned* __restrict__ y, unsigned) {
if (blockIdx.x > 0) return;
y[threadIdx.x] = 1; __syncthreads(); y[128 + threadIdx.x] = x[127 - threadIdx.x]; })");
  edit("p/pair.toml", R"(["x", "y",)", R"(["y", "y",)");
  EXPECT_EQ(checked("p --device sim --api cuda", 1).findings.at(0).kind, FindingKind::race);
}

TEST_F(CliExitCode, ACaseThatStoresNothingIsNoPass) {
  write_shader(std::string(kDeclaresY) + "void main() { if (i > 64)\ny[i] = 1;\n}",
               "y = { type = 'u32', count = 64, fill = 0, output = true }");
  const Result hollow = checked("s --portability", 3);
  EXPECT_THAT(hollow.gaps,
              ElementsAre(AllOf(is_gap(GapKind::nothing_stored),
                                Field(&Gap::text, HasSubstr("line 6 of s/s.comp never ran")))));
  EXPECT_EQ(hollow.portability.value().portable, std::nullopt);
  checked("p --set n=0 --device sim", 3);
}

TEST_F(CliExitCode, ALargeCaseIsSampledAtItsOwnSize) {
  write_huge_pair("y[i] = x[i] + 1;", "y[i] = i + 1;");
  const Coverage coverage = checked("s", 0).coverage.value();
  EXPECT_EQ(coverage.blocks, 1U << 22);
  EXPECT_LT(coverage.blocks_run, coverage.blocks);

  write_huge_pair("y[i] = x[i] + 1;", "y[i] = i == 268435455 ? 0 : i + 1;");
  EXPECT_EQ(checked("s", 1).simulated.value().findings.at(0).index, 268435455);
  write_huge_pair("y[i] = 1;", "y[i] = 1; if (i == 5) x[i] = 0;");
  EXPECT_EQ(checked("s", 1).simulated.value().findings.at(0).kind, FindingKind::input_modified);
}

TEST_F(CliExitCode, ASmallerSizeJudgesValuesOnlyWithinAMin) {
  write_huge_pair("atomicAdd(y, x[i]);", "atomicAdd(y[0], x[i] + 1);", "1");
  EXPECT_THAT(checked("s", 3).gaps, ElementsAre(is_gap(GapKind::no_values)));
  edit("s/pair.toml", "268435456", "{ value = 268435456, min = 8192, multiple_of = 8192 }");
  EXPECT_EQ(checked("s", 1).simulated.value().findings.at(0).kind, FindingKind::differs);
}

TEST_F(CliExitCode, TheCoreProfileMakesAKernelsIdiomAFinding) {
  write_kernel("y[0] = 7;");
  EXPECT_THAT(checked("k --device sim", 0).notes,
              Contains(Field(&Note::kind, NoteKind::equal_writes)));
  const Result strict = checked("k --portability --profile core", 1);
  EXPECT_EQ(shell(strict.replay).code, 1) << strict.replay;
}

TEST_F(CliExitCode, ABarrierInABranchIsANoteThatGradeFails) {
  write_kernel("if (i < 32) __syncthreads(); y[i] = i;");
  checked("k --device sim", 0);
  std::filesystem::rename(folder / "k", folder / "student");
  write_kernel("__syncthreads(); y[i] = i;");
  const Outcome graded = lanewise("grade k student");
  EXPECT_EQ(graded.code, 1);
  EXPECT_THAT(graded.out, HasSubstr("barrier that some threads miss"));
}

TEST_F(CliExitCode, ABaselineExcusesItsOwnFindingsAlone) {
  write_kernel("y[0] = i;");
  ASSERT_EQ(lanewise("check k --json old.json").code, 1);
  write_kernel("\n\n    y[0] = i;");
  const Result moved = checked("k --baseline old.json --junit r.xml", 0);
  EXPECT_TRUE(moved.simulated.value().findings.at(0).is_known);
  EXPECT_THAT(read_text(folder / "r.xml"),
              AllOf(HasSubstr("known race"), HasSubstr(R"(failures="0")")));
  write_kernel("y[0] = i;\ny[1] = i;");
  checked("k --baseline old.json", 1);
  EXPECT_EQ(lanewise("check k --baseline missing.json").code, 2);
  EXPECT_EQ(lanewise("check k --baseline old.json --json old.json").code, 2);
}

TEST_F(CliExitCode, AClosedStandardOutputGetsOneMessage) {
  const Outcome run = lanewise("check p --api vulkan >&-");
  EXPECT_EQ(run.code, 3);
  EXPECT_THAT(run.err, testing::MatchesRegex("lanewise: cannot write standard output[^\n]*\n"));
}

TEST(JointVerdict, AGpuSettlesValuesAndReachButNotFaults) {
  const auto code = [](DeviceKind kind, const SimulatedVerdict& verdict) {
    Report report{
        {.devices = {Device{.kind = kind}, Device{.kind = kind}}},
        {{.pair = "p", .status = Status::identical, .sides = {SideResult{}, SideResult{}}}}};
    join_verdicts({.simulated = verdict}, {.pair = "p"}, report.system, report.results[0]);
    return exit_code(report);
  };
  const SimulatedVerdict unreached{.gaps = {{GapKind::not_covered}}};
  EXPECT_EQ(code(DeviceKind::discrete, unreached), ExitCode::passed);
  EXPECT_EQ(code(DeviceKind::cpu, unreached), ExitCode::environment);
  const auto with = [&](FindingKind kind) {
    return code(DeviceKind::discrete, {.status = Status::mismatch, .findings = {{.kind = kind}}});
  };
  EXPECT_EQ(with(FindingKind::differs), ExitCode::passed);
  EXPECT_EQ(with(FindingKind::race), ExitCode::mismatch);
  EXPECT_EQ(code(DeviceKind::discrete,
                 {.status = Status::undecided, .gaps = {{GapKind::nothing_stored}}}),
            ExitCode::environment);
}

}  // namespace
}  // namespace lanewise::test
