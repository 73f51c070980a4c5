// Stale reads and the order of an atomic's lanes, and the line at which two runs part.

#include "tests/searched_pair.hpp"

#include <nlohmann/json.hpp>

namespace lanewise::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class CliOrderings : public SearchedPair {
 protected:
  // Two blocks, of which only thread 0 works. They have w[1] to w[3], and only w[0] is their
  // result.
  Result two_kernel_blocks(const std::string& body, int code, const std::string& flags = "") {
    write({.kernel = "volatile unsigned* w = y + 1; if (threadIdx.x != 0) return; " + body,
           .n = "128",
           .x = "type = 'u32', fill = 0",
           .y = "type = 'u32', count = 8, fill = 0"});
    SCOPED_TRACE(body + " " + flags);
    return simulated(code, "--portability " + flags);
  }

  // Likewise. The macros are relaxed atomics on y.
  Result two_shader_blocks(const std::string& body, int code) {
    write({.shader = "if (gl_LocalInvocationID.x != 0) return; " + body,
           .n = "128",
           .x = "type = 'u32', fill = 0",
           .y = "type = 'u32', count = 8, fill = 0"});
    edit("s/s.comp", "#line 1", R"(
#define ST(k, v, order) atomicStore(y[k], uint(v), gl_ScopeDevice, order == 0 ? 0 : gl_StorageSemanticsBuffer, order)
#define LD(k, order) atomicLoad(y[k], gl_ScopeDevice, order == 0 ? 0 : gl_StorageSemanticsBuffer, order)
#line 1)");
    return simulated(code, "--portability --lanes 32");
  }
};

TEST_F(CliOrderings, ALastBlockNeedsTheWritersFence) {
  const auto last_block = [](const char* before, const char* after) {
    return fmt::format(
        "w[1 + blockIdx.x] = 5; {}\nconst unsigned old = atomicAdd(y, 1); {}\n"
        "if (old == 1) w[0] = w[1] + w[2];",
        before, after);
  };
  const Result unfenced = two_kernel_blocks(last_block("", ""), 1);
  EXPECT_EQ(unfenced.findings.at(0).kind, FindingKind::schedule_dependent);
  EXPECT_THAT(lines_of(unfenced.findings.at(0)), ElementsAre(1, 3));
  EXPECT_EQ(shell(unfenced.replay).code, 1) << unfenced.replay;
  simulated(0);

  two_kernel_blocks(last_block("", "__threadfence();"), 1);
  two_kernel_blocks(last_block("__threadfence_block();", "__threadfence_block();"), 1);
  two_kernel_blocks(last_block("__threadfence();", "__threadfence();"), 0, "--profile core");
  two_kernel_blocks(last_block("__threadfence();", ""), 0);
}

TEST_F(CliOrderings, ASpinEndsAndItsFlagIsNotBlamed) {
  const auto handing_over = [](const char* writers, const char* readers) {
    return fmt::format(
        "if (i == 0) {{ w[1] = 7;\n{} w[2] = 1; return; }}\n"
        "while (w[2] == 0) {{}} {}\nw[0] = w[1];",
        writers, readers);
  };
  const char* fence = "__threadfence();";
  two_kernel_blocks(handing_over(fence, fence), 0, "--profile core");
  EXPECT_THAT(lines_of(two_kernel_blocks(handing_over("", ""), 1).findings.at(0)),
              ElementsAre(1, 4));
  two_kernel_blocks(handing_over(fence, ""), 1);
}

// Each stores, and then loads what the other stored. The result is whether both missed it.
TEST_F(CliOrderings, TotalFencesForbidStoreBuffering) {
  const auto both_miss = [](const char* fence) {
    return fmt::format(
        "w[1 + blockIdx.x] = 1; {} const bool missed = w[2 - blockIdx.x] == 0;\n"
        "if (missed && atomicAdd(y, 2) == 2) w[0] = 1; if (!missed) atomicAdd(y, 2);",
        fence);
  };
  // Only the second block to come can see the count of 2, and it misses only by a stale read.
  two_kernel_blocks(both_miss("__threadfence();"), 0);
  two_kernel_blocks(both_miss(""), 1);
}

TEST_F(CliOrderings, AMessageNeedsReleaseAndAcquire) {
  const auto message = [](const char* release, const char* acquire) {
    return fmt::format(
        "if (i == 0) {{ ST(1, 7, 0);\nST(2, 1, {}); return; }}\nif (LD(2, {}) == 1)\n"
        "y[0] = 7 - LD(1, 0);",
        release, acquire);
  };
  two_shader_blocks(message("gl_SemanticsRelease", "gl_SemanticsAcquire"), 0);
  for (const std::string& body :
       {message("0", "gl_SemanticsAcquire"), message("gl_SemanticsRelease", "0")})
    EXPECT_THAT(lines_of(two_shader_blocks(body, 1).portability.value().findings.at(0)),
                ElementsAre(1, 4));
}

TEST_F(CliOrderings, ReadsOfOnePlaceNeverGoBack) {
  two_shader_blocks(
      "if (i == 0) { ST(1, 1, 0); ST(1, 2, 0); ST(1, 3, 0); return; }\nuint a = LD(1, 0);\n"
      "uint b = LD(1, 0);\nuint c = LD(1, 0); y[0] = a <= b && b <= c ? 0 : 1;",
      0);
  two_shader_blocks("ST(1 + i / 64, 4, 0); if (i == 0) y[0] = LD(1, 0);", 0);
}

TEST_F(CliOrderings, TheLanesOfAnAtomicTakeOtherTurns) {
  write({.shader = "if (i >= n) return;\nconst uint at = atomicAdd(y[0], 1);\ny[1 + at] = 100 + i;",
         .n = "8",
         .x = "type = 'u32', fill = 0",
         .y = "type = 'u32', count = 'n + 1', fill = 0"});
  const Finding turns = simulated(1, "--portability --lanes 32").portability.value().findings.at(0);
  EXPECT_EQ(turns.kind, FindingKind::schedule_dependent);
  EXPECT_THAT(lines_of(turns), ElementsAre(2, 3));
  edit("s/pair.toml", "output = true", "output = true, compare = 'permutation'");
  simulated(0, "--portability --lanes 32");
}

TEST_F(CliOrderings, ADependenceOnTheWidthNamesWhereTheRunsPart) {
  write({.shader = "if (i >= n) return;\nuint v = x[i];\nv = subgroupMax(v);\nv += 1;\ny[i] = v;"});
  for (const char* flags : {"--portability", "--lanes 32,8"}) {
    const Result result = simulated(1, flags);
    const Finding width =
        result.portability ? result.portability->findings.at(0) : result.findings.at(0);
    EXPECT_EQ(width.kind, FindingKind::width_dependent);
    EXPECT_THAT(width.message, HasSubstr("the runs first part at s.comp:3"));
    EXPECT_THAT(lines_of(width), ElementsAre(3, 5));
  }
}

TEST_F(CliOrderings, AWholeProgramHasItsLinesCountedAndItsFenceMissed) {
  write_text(folder / "sum.cu", R"(#include <cstdlib>
__global__ void sum(volatile int* w, int fences) {
  w[2 + blockIdx.x] = 5;
  if (fences)
    __threadfence();
  if (atomicAdd((int*)w + 1, 1) == 1) w[0] = w[2] + w[3];
}
int main(int count, char**) {
  int *w, total = 0;
  cudaMalloc(&w, 16), cudaMemset(w, 0, 16);
  sum<<<2, 1>>>(w, count > 1);
  cudaMemcpy(&total, w, 4, cudaMemcpyDeviceToHost);
  return total != 10;
})");
  const Outcome plain = lanewise("simulate --coverage c.info sum.cu");
  if (plain.code == 3) GTEST_SKIP() << plain.err;
  EXPECT_EQ(plain.code, 0);
  EXPECT_THAT(plain.err, HasSubstr("never ran: sum.cu:5"));
  EXPECT_THAT(read_text(folder / "c.info"), HasSubstr("DA:5,0\nDA:6,1\n"));
  EXPECT_EQ(lanewise("simulate --portability sum.cu fenced").code, 0);
  EXPECT_EQ(lanewise("simulate --portability --json r.json sum.cu").code, 1);
  EXPECT_THAT(lines_of(report("r.json").results.at(1).findings.at(0)), ElementsAre(3, 6));
}

}  // namespace
}  // namespace lanewise::test
