// Users' sources through the compilers: the cache, the kernel's check with no GPU, and HLSL.

#include "cuda/frontend/compiler.hpp"
#include "cuda/frontend/toolkit.hpp"
#include "tests/starter_pair.hpp"

namespace lanewise::test {
namespace {

using testing::HasSubstr;

// Why `compiler`, which is shaderc, nvrtc or nvcc, cannot be used here.
std::optional<std::string> absence_of(const std::string& compiler) {
  try {
    if (compiler == "nvrtc") cuda::compiler_version();
    if (compiler == "nvcc") cuda::tool_identity(compiler);
    return std::nullopt;
  } catch (const Unsupported& cause) {
    return cause.what();
  }
}

class CliCache : public StarterPair, public testing::WithParamInterface<std::string> {};

TEST_P(CliCache, SeesEveryChangeToWhatIsIncluded) {
  if (const auto cause = absence_of(GetParam())) GTEST_SKIP() << *cause;
  if (GetParam() == "shaderc") {
    edit("p/square.comp", "layout", "/* */ # include \"sub/outer.h\"\nlayout");
    edit("p/pair.toml", "\"square.comp\"", "'square.comp', include = ['inc']");
  } else {
    edit("p/square.cu", "__global__", "#define NAME \"sub/outer.h\"\n#include NAME\n__global__");
    edit("p/pair.toml", "\"square\"",
         "'square', include = ['inc'], compiler = '" + GetParam() + "'");
  }
  write_text(folder / "p/inc/sub/outer.h", "#include \"inner.h\"\n");
  // The header itself, and then new ones that are found before it or its includer.
  for (const std::string changed : {"p/inc/inner.h", "p/inc/sub/inner.h", "p/sub/outer.h"}) {
    write_text(folder / "p/inc/inner.h", "\n");
    checked("p", 0, "XDG_CACHE_HOME=$PWD/cache");
    write_text(folder / changed, "#error changed\n");
    EXPECT_THAT(checked("p", 2, "XDG_CACHE_HOME=$PWD/cache").reason, HasSubstr(changed));
    std::filesystem::remove(folder / changed);
  }
}

INSTANTIATE_TEST_SUITE_P(Each, CliCache, testing::Values("shaderc", "nvrtc", "nvcc"),
                         [](const auto& test) { return test.param; });

class CliKernel : public StarterPair {
 protected:
  void SetUp() override {
    if (const auto cause = absence_of("nvrtc")) GTEST_SKIP() << *cause;
  }
};

TEST_F(CliKernel, IsCompiledAndHeldToItsArguments) {
  edit("p/square.cu", "if (i < n)",
       "__shared__ volatile int s[10];\n  s[i % 10] = 0;\n  if (i < n)");
  const KernelCheck check = checked("p", 0).kernel_check.value();
  EXPECT_TRUE(check.compiled);
  EXPECT_GT(check.kernels.at(0).registers, 0U);
  EXPECT_THAT(lanewise("check p --details").out,
              testing::ContainsRegex("square +[0-9]+ / - +40 / -"));
  edit("p/square.cu", "unsigned n", "float n");
  EXPECT_THAT(checked("p", 2).reason, HasSubstr("argument 3 of kernel square is float"));
  write_text(folder / "p/square.cu", "\nthis is not C++\n");
  EXPECT_THAT(checked("p", 2).reason, HasSubstr("p/square.cu(2): error"));
  EXPECT_FALSE(checked("p --api vulkan", 0).kernel_check);
}

TEST_F(CliKernel, AMissingToolkitHeaderIsNoPassAndTheUsersOwnIsBadInput) {
  edit("p/square.cu", "__global__", "#include <cuda/absent>\n__global__");
  EXPECT_THAT(checked("p", 3).kernel_check->reason, HasSubstr("Toolkit's cuda/absent"));
  edit("p/square.cu", "<cuda/absent>", "\"mine.h\"");
  EXPECT_THAT(checked("p", 2).reason, HasSubstr("mine.h"));
}

TEST_F(CliKernel, OneWithNoShaderIsStillLookedAt) {
  edit("p/pair.toml", "glsl =", "# glsl =");
  const Result result = checked("p", 0);
  EXPECT_EQ(result.simulated.value().status, Status::one_sided);
  EXPECT_THAT(result.reason, HasSubstr("only a CUDA side"));
  EXPECT_TRUE(result.kernel_check.value().compiled);
}

TEST_F(CliKernel, ItsConstantMemoryIsHeldToTheBuffers) {
  std::filesystem::copy("tests/pairs/forms", folder / "forms");
  EXPECT_TRUE(checked("forms/constants.toml", 0).kernel_check->compiled);
  edit("forms/constants.toml", "count = 1,", "count = 2,");
  EXPECT_THAT(checked("forms/constants.toml", 2).reason,
              HasSubstr("has 4 bytes and is given the buffer scale (8 bytes)"));
  edit("forms/constants.toml", "{ scale =", "{ scales =");
  EXPECT_THAT(checked("forms/constants.toml", 2).reason,
              HasSubstr("it has scale, tables::offsets"));
}

using CliSources = StarterPair;

TEST_F(CliSources, WithNoCompilerTheKernelIsSaidNotToHaveBeenLookedAt) {
  write_text(folder / "p/square.cu", "this is not C++");
  EXPECT_FALSE(checked("p", 3, "LANEWISE_CUDA_HOME=$PWD/absent").kernel_check->compiled);
  edit("p/pair.toml", "\"square\"", "'square', compiler = 'nvcc'");
  EXPECT_THAT(shell("LANEWISE_CUDA_HOME=$PWD/absent lanewise check p").out,
              HasSubstr("p is no pass: CUDA did not run: nvcc was not found"));
}

TEST_F(CliSources, AShaderTakesAPreambleMacrosWithArgumentsAndTheBlockAsItsLocalSize) {
  write_text(folder / "p/first.glsl", "#version 450\n#define word uint\n");
  edit("p/square.comp", "layout(local_size_x = 128) in;", "shared word s[gl_WorkGroupSize.x];");
  edit("p/square.comp", "x[i] * x[i]", "TIMES(x[i], x[i])");
  edit("p/pair.toml", "\"square.comp\"",
       "'square.comp', preamble = 'first.glsl', defines = { 'TIMES(a, b)' = '((a) * (b))' }");
  EXPECT_EQ(checked("p --api vulkan", 0).status, Status::one_sided);
  edit("p/square.comp", "#version 450", "");
  edit("p/square.comp", "(i < n)", "(i < m)");
  EXPECT_THAT(checked("p --api vulkan", 2).reason, HasSubstr("square.comp:10: error"));
}

TEST_F(CliSources, NoLibraryOrProgramIsSoughtByARelativePath) {
  const Outcome run =
      shell(R"(mkdir bin; printf '#!/bin/sh\ntouch %s/ran' $PWD >bin/nvcc; chmod +x bin/nvcc
    export LD_DEBUG=libs,files LD_DEBUG_OUTPUT=$PWD/loader; unset LD_LIBRARY_PATH
    export CUDA_HOME=. CUDA_PATH=p XDG_DATA_HOME=. PATH=bin:$PATH
    for home in '' .; do LANEWISE_CUDA_HOME=$home lanewise check p; done
    unset LD_DEBUG; sed -i "s/kernel = .square./&, compiler = 'nvcc'/" p/pair.toml; lanewise check p
    grep -q 'trying file=/' loader.* && [ ! -e ran ] &&
      ! grep -E 'trying file=[^/]|file=[^/ ]+/' loader.*)");
  EXPECT_EQ(run.code, 0) << run.out;
}

TEST_F(CliSources, HlslNamesItsEntryPointAndItsFaults) {
  std::filesystem::copy("examples/count-hlsl", folder / "h");
  EXPECT_EQ(checked("h --portability --validate", 0).portability->portable, true);
  edit("h/pair.toml", "CSMain", "Other");
  EXPECT_THAT(checked("h", 2).reason, HasSubstr("no function 'Other'"));
  edit("h/pair.toml", "Other", "CSMain");
  edit("h/count.hlsl", "vk::binding(1)", "vk::binding(0)");
  EXPECT_THAT(checked("h", 2).reason, HasSubstr("both have set 0, binding 0"));
  edit("h/count.hlsl", "= false", "= half(0)");
  EXPECT_THAT(checked("h", 2).reason, HasSubstr("uses `half`"));
  edit("h/count.hlsl", "= half(0)", "= missing");
  EXPECT_THAT(checked("h", 2).reason, HasSubstr("count.hlsl:11: error"));
}

}  // namespace
}  // namespace lanewise::test
