// What CUDA's front end says of a kernel without running it.

#include "cuda/frontend/inspect.hpp"
#include "cuda/frontend/launch_limits.hpp"
#include "cuda/frontend/source_text.hpp"
#include "cuda/frontend/toolkit.hpp"
#include "tests/support.hpp"
#include "verify/pair/sources.hpp"

namespace lanewise::test {
namespace {

using testing::HasSubstr;
using Cause = cuda::LaunchRefusal::Cause;

std::optional<Cause> why_refused(const cuda::LaunchShape& launch,
                                 const std::string& directives = "", u64 registers = 32) {
  const std::string ptx =
      ".version 8.0\n.target sm_90\n.address_size 64\n.entry k()\n" + directives + "\n{\nret;\n}\n";
  cuda::CompiledKernel kernel = cuda::kernel_in({.ptx = ptx}, {.entry = "k"});
  kernel.stats = {.registers = registers, .shared_bytes = 1024};
  const auto refusal = cuda::launch_refusal(kernel, launch);
  return refusal ? std::optional(refusal->cause) : std::nullopt;
}

TEST(LaunchLimits, EachIsReachedAndNotPassed) {
  const auto expect_edge = [](Cause cause, const cuda::LaunchShape& fits,
                              const cuda::LaunchShape& over, const std::string& directives = "",
                              u64 registers = 32) {
    EXPECT_EQ(why_refused(fits, directives, registers), std::nullopt) << static_cast<int>(cause);
    EXPECT_EQ(why_refused(over, directives, registers), cause);
  };
  expect_edge(Cause::empty, {}, {{1, 0}});
  expect_edge(Cause::grid, {{1 << 30, 65535}}, {{1, 65536}});
  expect_edge(Cause::block, {{}, {1, 1, 64}}, {{}, {1, 1, 65}});
  expect_edge(Cause::block_threads, {{}, {32, 32}}, {{}, {32, 33}});
  expect_edge(Cause::launch_bounds, {{}, {8, 16}}, {{}, {129}}, ".maxntid 64, 2 .minnctapersm 2");
  expect_edge(Cause::required_block, {{}, {16, 8}}, {{}, {8, 16}}, ".reqntid 0x10, 8, 1");
  expect_edge(Cause::registers, {{}, {896}}, {{}, {897}}, "", 72);
  expect_edge(Cause::shared_memory, {{}, {}, 226 << 10}, {{}, {}, (226 << 10) + 1});
  expect_edge(Cause::shared_memory_unasked, {{}, {}, 100, 100}, {{}, {}, 101, 100});
}

class UsersKernel : public testing::Test {
 protected:
  void SetUp() override {
    const std::string cause = refusal<Unsupported>([] {
      cuda::compiler_version();
      cuda::tool_identity("nvcc");
    });
    if (cause != "nothing was thrown") GTEST_SKIP() << cause;
  }

  // In a folder whose name no compiler of NVIDIA's can take.
  std::string written(const std::string& name, const std::string& text) {
    write_text(folder_ / ("a\"$b,/" + name), text);
    return folder_ / ("a\"$b,/" + name);
  }

 private:
  TempFolder folder_;
};

TEST_F(UsersKernel, TakesAPreambleMacrosAndAnyPathWithOrWithoutHostCode) {
  written("lib/width.h", "#define WIDTH 21\n");
  const std::string preamble = written("lib/first.h", "#include \"width.h\"\n");
  for (const std::string host : {"", "#include <cstdint>\nint main() { k<<<1, 1>>>(nullptr); }"}) {
    const std::string kernel = "__global__ void k(int* y) { *y = SUM(WIDTH, 7000); }\n";
    Code code = load_code({.file = written("k\".cu", kernel + host), .preamble = preamble});
    code.entry = "k";
    code.defines["SUM(a, b)"] = "((a) + (b))";
    EXPECT_THAT(cuda::compile_without_gpu(code).ptx, HasSubstr(" 7021;"));
    EXPECT_EQ(cuda::notes_on(code).size(), host.empty() ? 0 : 1);
  }
}

TEST_F(UsersKernel, ItsOwnMissingHeaderIsItsFaultWhateverItIsCalled) {
  const std::string file = written("k.cu", "#include \"cuda/common.cuh\"\n");
  EXPECT_THAT(refusal([&] { cuda::translate_without_gpu(load_code({.file = file})); }),
              HasSubstr(file + ":1:10: fatal error: cuda/common.cuh"));
}

TEST_F(UsersKernel, PtxMayBeForANewerCardOrAssembler) {
  for (const std::string head : {".version 8.7\n.target sm_100a", ".version 99.0\n.target sm_90"}) {
    const Code code{.source = {"k.ptx", head + "\n.address_size 64\n.entry k() { ret; }\n"},
                    .entry = "k",
                    .compiler = Compiler::none};
    EXPECT_EQ(cuda::compile_without_gpu(code).entry.name, "k");
    EXPECT_THROW(cuda::compile(code, 90), Unsupported);
  }
}

TEST(KernelNotes, OnlyARealMainCounts) {
  const Code code{.source = {"k.cu", "// int main()\nint domain(int); auto s = \"int main(\";"},
                  .include_folders = {"."}};
  EXPECT_THAT(cuda::notes_on(code), testing::IsEmpty());
}

}  // namespace
}  // namespace lanewise::test
