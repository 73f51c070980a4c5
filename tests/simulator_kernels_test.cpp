// The detectors, by CUDA's rules: each fault is found at its lines, and each cure passes.

#include "common/io/array_file.hpp"
#include "course/selection/selection.hpp"
#include "cuda/frontend/compiler.hpp"
#include "tests/one_launch.hpp"
#include "verify/variations/simulate_case.hpp"

namespace lanewise::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

class SimKernel : public testing::Test {
 protected:
  void SetUp() override {
    try {
      cuda::compiler_version();
    } catch (const Unsupported& cause) {
      GTEST_SKIP() << cause.what();
    }
  }

  // `body` starts at line 2 of k.cu, in blocks of 64. It has the thread t and 64 zeros in y.
  Result run(const std::string& body, int blocks = 1) {
    write_text(folder_ / "before.cuh", before_);
    write_text(folder_ / "k.cu",
               "#include \"before.cuh\"\n__global__ void k(unsigned* y, unsigned* z) { const "
               "unsigned t = threadIdx.x; " +
                   body + "\n}\n");
    write_text(folder_ / "pair.toml", fmt::format(R"([buffers]
y = {{ type = "u32", count = 64, fill = 0, output = true }}
z = {{ type = "u32", count = 64, fill = 0, scratch = true }}
[[pass]]
cuda = {{ file = "k.cu", kernel = "k", shared_bytes = 256 }}
grid = [{}]
block = [64]
args = ["y", "z"]
)",
                                                  blocks));
    const OpenDevice device = simulator();
    Case request = Selection({.what = {folder_ / ""}, .save_to = folder_ / "saved"})
                       .cases(device.device())
                       .at(0);
    request.idioms_are_findings = idioms_are_findings_;
    return simulate_case(device, request);
  }

  // The message of the one finding, which must have this kind and these lines.
  std::string finding(FindingKind kind, const std::vector<u32>& lines, const std::string& body,
                      int blocks = 1) {
    const Result result = run(body, blocks);
    EXPECT_EQ(result.findings.size(), 1U) << explain(result);
    if (result.findings.empty()) return "";
    std::vector<u32> found;
    for (const Location& location : result.findings[0].locations) found.push_back(location.line);
    EXPECT_EQ(result.findings[0].kind, kind) << explain(result);
    EXPECT_THAT(found, testing::UnorderedElementsAreArray(lines)) << explain(result);
    return result.findings[0].message;
  }

  // It is a note of this kind, and under `core` a race, whose message is returned.
  std::string is_idiom(NoteKind kind, const std::vector<u32>& lines, const std::string& body,
                       int blocks = 1) {
    const Result result = run(body, blocks);
    EXPECT_THAT(result.findings, testing::IsEmpty()) << explain(result);
    EXPECT_EQ(std::ranges::count(result.notes, kind, &Note::kind), 1) << explain(result);
    idioms_are_findings_ = true;
    std::string message = finding(FindingKind::race, lines, body, blocks);
    idioms_are_findings_ = false;
    return message;
  }

  // There is no finding, and y[t] is `expected(t)`.
  void passes(const std::function<u32(u32)>& expected, const std::string& body, int blocks = 1) {
    const Result result = run(body, blocks);
    ASSERT_EQ(result.status, Status::unchecked) << explain(result);
    const auto y = values_of<u32>(
        load_array(folder_ / ("saved/" + result.name() + "/cuda/y.npy"), ElementType::of<u32>())
            .data);
    for (u32 t = 0; t < 64; ++t) ASSERT_EQ(y.at(t), expected(t)) << "y[" << t << "] of " << body;
  }

  std::string before_;  // what the kernel includes

 private:
  TempFolder folder_;
  bool idioms_are_findings_ = false;
};

auto only_first(u32 value) {
  return [=](u32 t) { return t == 0 ? value : 0; };
}

TEST_F(SimKernel, AMissingSyncthreadsIsShownItsTwoLines) {
  const auto reversed = [](const std::string& between) {
    return "__shared__ unsigned s[64];\n s[t] = t;\n" + between + "\n y[t] = s[63 - t];";
  };
  EXPECT_THAT(finding(FindingKind::race, {3, 5}, reversed("")),
              HasSubstr("with no __syncthreads() between"));
  EXPECT_THAT(finding(FindingKind::race, {3, 5}, reversed("__threadfence_block();")),
              HasSubstr("waits for no thread"));
  EXPECT_THAT(finding(FindingKind::race, {3, 5}, reversed("__syncwarp();")),
              HasSubstr("only for its own warp"));
  passes([](u32 t) { return 63 - t; }, reversed("__syncthreads();"));
}

TEST_F(SimKernel, LanesOfAWarpNeedSyncwarpEvenIfVolatile) {
  const auto swapped = [](const std::string& between) {
    return "extern __shared__ volatile unsigned s[];\n s[t] = t;\n" + between +
           "\n y[t] = s[t ^ 1];";
  };
  EXPECT_THAT(finding(FindingKind::race, {3, 5}, swapped("")), HasSubstr("__syncwarp()"));
  passes([](u32 t) { return t ^ 1; }, swapped("__syncwarp();"));
}

TEST_F(SimKernel, AMaskMustNameTheLanesThatCall) {
  finding(FindingKind::divergent_barrier, {3}, "\n y[t] = __ballot_sync(0xffff, t & 1);");
  finding(FindingKind::divergent_barrier, {3, 4},
          "\n if (t % 32 < 16) y[t] = __shfl_sync(~0u, t, 0);\n __syncthreads();");
  finding(FindingKind::undefined, {3, 3},
          "\n if (t % 32 < 16) y[t] = __shfl_down_sync(0xffff, t, 8);");
  passes([](u32 t) { return t % 32 < 16 ? 0xaaaa : 0; },
         "if (t % 32 < 16) y[t] = __ballot_sync(0xffff, t & 1);");
  // A lane that has exited need not take part, and lanes may meet from two branches.
  passes([](u32 t) { return t < 40 ? t / 32 * 32 : 0; },
         "if (t >= 40) return; y[t] = __shfl_sync(~0u, t, 0);");
  passes([](u32 t) { return t ^ 1; },
         "if (t & 1) { y[t] = __shfl_xor_sync(~0u, t, 1); } else { z[t] = 1; y[t] = "
         "__shfl_xor_sync(~0u, t, 1); }");
}

TEST_F(SimKernel, ThreadsMustWaitAtOneBarrierUnlessTheyHaveExited) {
  finding(FindingKind::divergent_barrier, {3, 4},
          "\n if (t < 32) { y[t] = 1; __syncthreads(); }\n else { __syncthreads(); z[t] = 2; }");
  passes([](u32 t) { return t < 32 ? 1 : 0; }, "if (t >= 32) return; __syncthreads(); y[t] = 1;");
}

TEST_F(SimKernel, AnIndexMustStayInItsArray) {
  EXPECT_THAT(finding(FindingKind::out_of_bounds, {3},
                      "__shared__ unsigned s[64], next[64];\n s[t + 1] = t;\n next[t] = t; "
                      "__syncthreads(); y[t] = s[t | 1] + next[t ^ 1];"),
              HasSubstr("s[64]"));
  finding(FindingKind::out_of_bounds, {3}, "extern __shared__ unsigned s[];\n s[2 * t] = t;");
  EXPECT_THAT(finding(FindingKind::out_of_bounds, {3}, "\n y[t + 1] = t;"),
              HasSubstr("the buffer y has 64 elements"));
  EXPECT_THAT(finding(FindingKind::out_of_bounds, {3},
                      "\n if (t == 0) *(uint4*)(y + 1) = make_uint4(1, 2, 3, 4);"),
              HasSubstr("not a multiple of 16"));
}

TEST_F(SimKernel, UnsetSharedMemoryCountsOnlyWhereItIsUsed) {
  const std::string half_set =
      "__shared__ unsigned s[64]; if (t < 32) s[t] = t; __syncthreads();\n";
  finding(FindingKind::uninitialized, {3, 4},
          half_set + "const unsigned read = s[63 - t];\n y[t] = read;");
  passes([](u32 t) { return t >= 32 ? 63 - t : 7; },
         half_set +
             "const unsigned read = ((volatile unsigned*)s)[63 - t]; y[t] = t >= 32 ? read : 7;");
}

TEST_F(SimKernel, BlocksShareAWordOnlyThroughAtomics) {
  EXPECT_THAT(finding(FindingKind::race, {3, 3}, "\n if (t == 0) y[0] += 1;", 4),
              HasSubstr("nothing to order the two blocks"));
  EXPECT_THAT(finding(FindingKind::race, {3, 3}, "\n atomicAdd_block(y, 1);", 4),
              HasSubstr("scope"));
  passes(only_first(256), "atomicAdd(y, 1);", 4);
}

TEST_F(SimKernel, TheLastBlockMayReadWhatTheOthersFencedAndResetItsCounter) {
  const auto gathered = [](const std::string& fence) {
    return "if (t != 0) return;\n z[1 + blockIdx.x] = blockIdx.x;\n" + fence +
           " if (atomicAdd(z, 1) != 3) return;" + fence +
           "\n y[0] = z[1] + z[2] + z[3] + z[4];\n z[0] = 0;";
  };
  finding(FindingKind::race, {3, 5}, gathered(""), 4);
  passes(only_first(6), gathered("__threadfence();"), 4);
}

TEST_F(SimKernel, OneThreadMayCountForAllThatFence) {
  const auto gathered = [](const std::string& before, const std::string& after) {
    return "__shared__ bool is_last; if (t >= 32) return;\n z[32 * blockIdx.x + t] = 1;\n" +
           before + " if (t == 0) is_last = atomicAdd(y + 1, 1) == 1; " + after +
           "\n if (is_last && t == 1) y[0] = z[2] + z[34], y[1] = 0;";
  };
  for (const std::string barrier : {"__syncthreads();", "__syncwarp();"}) {
    const std::string fence = "__threadfence();";
    passes(only_first(2), gathered(fence + barrier, barrier + fence), 2);
    finding(FindingKind::race, {3, 5}, gathered(fence, barrier + fence), 2);
    finding(FindingKind::race, {3, 5},
            gathered("__threadfence_block();" + barrier, barrier + fence), 2);
    // A lighter fence orders only the atomics of its own thread.
    const std::string light = R"(asm volatile("fence.acq_rel.gpu;" ::: "memory");)";
    finding(FindingKind::race, {3, 5}, gathered(light + barrier, barrier + fence), 2);
    is_idiom(NoteKind::last_block_read, {3, 5}, gathered(fence + barrier, barrier + light), 2);
  }
}

TEST_F(SimKernel, TheLastBlockNeedsNoFenceOfItsOwnButALockDoes) {
  EXPECT_THAT(is_idiom(NoteKind::last_block_read, {3, 4},
                       "if (t != 0) return;\n z[1 + blockIdx.x] = 1; __threadfence();\n if "
                       "(atomicInc(z, 9) == 1) y[0] = z[1] + z[2];",
                       2),
              HasSubstr("no fence after its own"));
  EXPECT_FALSE(run("if (t != 0) return; while (atomicCAS(z, 0, 1) != 0) {} y[0] += 1; "
                   "__threadfence(); atomicExch(z, 0);",
                   2)
                   .findings.empty());
}

TEST_F(SimKernel, EqualWritesAreAnIdiom) {
  is_idiom(NoteKind::equal_writes, {3, 3}, "\n y[0] = 7;");
}

TEST_F(SimKernel, AVolatileFlagInSharedMemoryIsAtomicBetweenWarps) {
  const auto passed_with = [](const std::string& fence) {
    return "__shared__ volatile unsigned flag; __shared__ unsigned data; if (t == 0) flag = 0; "
           "__syncthreads();\n if (t == 0) { data = 42 + z[0]; " +
           fence + " flag = 1; }\n if (t == 32) { while (flag == 0) {} " + fence +
           " y[0] = data; }";
  };
  passes(only_first(42), passed_with("__threadfence_block();"));
  finding(FindingKind::race, {3, 4}, passed_with(""));
}

TEST_F(SimKernel, AReleaseHeadsItsThreadsLaterWritesOfThatWordAlone) {
  const auto flagged_in = [](const std::string& word) {
    return "if (t != 0) return; unsigned seen;\n if (blockIdx.x == 0) { z[0] = 42; " +
           std::string(R"(asm volatile("st.release.gpu.u32 [%0], 1;" :: "l"(z + 1) : "memory");)") +
           R"(asm volatile("st.relaxed.gpu.u32 [%0], 2;" :: "l"()" + word +
           R"() : "memory"); return; })" + "\n" +
           R"(do asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(seen) : "l"()" + word +
           R"() : "memory"); while (seen != 2); y[0] = z[0];)";
  };
  passes(only_first(42), flagged_in("z + 1"), 2);
  finding(FindingKind::race, {3, 4}, flagged_in("z + 2"), 2);
}

TEST_F(SimKernel, AtomicsOfTwoSizesRace) {
  const auto beside = [](const std::string& other) {
    return "\n if (blockIdx.x == 0) atomicAdd((unsigned long long*)y, 1ull);\n else " + other;
  };
  EXPECT_THAT(finding(FindingKind::race, {3, 4}, beside("atomicAdd(y, 1u);"), 2),
              HasSubstr("atomics of 8 and 4 bytes"));
  passes(only_first(128), beside("atomicAdd((unsigned long long*)y, 1ull);"), 2);
}

TEST_F(SimKernel, SyncwarpIsAdvisedOnlyWhereItWouldCure) {
  const std::string message =
      finding(FindingKind::race, {3, 4},
              "__shared__ unsigned s[64];\n s[t] = t;\n y[t] = s[(t + 1) % 64];");
  EXPECT_THAT(message,
              AllOf(HasSubstr("__syncthreads()"), testing::Not(HasSubstr("__syncwarp()"))));
}

TEST_F(SimKernel, OnlyTheUsedPartsOfAWideLoadRace) {
  const auto beside_a_write_of = [](const std::string& part) {
    return "__shared__ uint4 s[64]; s[t] = {t, t, t, t}; __syncthreads();\n s[t]." + part +
           " = 0;\n const uint4 other = s[63 - t]; y[t] = other.x + other.y + other.z;";
  };
  passes([](u32 t) { return 3 * (63 - t); }, beside_a_write_of("w"));
  finding(FindingKind::race, {3, 4}, beside_a_write_of("z"));
}

TEST_F(SimKernel, ALoadThatTheOptimiserAddsIsNoRace) {
  const auto read_if = [](const std::string& condition) {
    return "__shared__ unsigned carry;\n if (t == 0) carry = z[0] + 5;\n __syncwarp(); y[t] = " +
           condition + " ? carry : 7;";
  };
  passes([](u32 t) { return t < 32 ? 5 : 7; }, read_if("t < 32"));
  finding(FindingKind::race, {3, 4}, read_if("t < 33"));
}

TEST_F(SimKernel, TheReadOnlyCacheDoesNotSeeTheKernelsOwnWrites) {
  const auto reading = [](const std::string& value) {
    return "\n z[t] = t; __syncthreads();\n y[t] = " + value + ";";
  };
  EXPECT_THAT(finding(FindingKind::race, {3, 4}, reading("__ldg(z + 63 - t)")), HasSubstr("__ldg"));
  passes([](u32 t) { return 63 - t; }, reading("z[63 - t]"));
  passes([](u32 /*t*/) { return 1; }, "y[t] = __ldg(z + 63 - t) + 1; __syncthreads(); z[t] = t;");
}

TEST_F(SimKernel, ACompareAndSwapLoopIsToldToGuessWithAnAtomic) {
  const auto guessing = [](const std::string& guess) {
    return "\n unsigned old = " + guess +
           ", seen;\n do old = atomicCAS(y, seen = old, old + 1); while (old != seen);";
  };
  EXPECT_THAT(is_idiom(NoteKind::cas_seed, {3, 4}, guessing("y[0]")), HasSubstr("atomicOr(p, 0)"));
  // A read is no seed if its value goes elsewhere too, or if it comes after the loop.
  finding(FindingKind::race, {3, 4}, guessing("z[t] = y[0]"));
  finding(FindingKind::race, {4, 5}, guessing("0") + "\n z[t] = y[0];");
  passes(only_first(64), guessing("atomicOr(y, 0)"));
}

TEST_F(SimKernel, AWholeWarpTakesALockInTurn) {
  passes(only_first(128),
         "while (atomicCAS(z, 0, 1) != 0) {} __threadfence(); y[0] += 1; __threadfence(); "
         "atomicExch(z, 0);",
         2);
  finding(FindingKind::schedule_dependent, {3}, "\n while (atomicAdd(z, 0) == 0) {}");
}

TEST_F(SimKernel, CallsRecurAndTakeGenericPointers) {
  before_ =
      R"(__device__ unsigned fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ __noinline__ void add(unsigned* to, unsigned value) { *to += value; })";
  passes([](u32 t) { return 3 + std::array{0, 1, 1, 2, 3, 5, 8, 13}.at(t % 8); },
         "__shared__ unsigned s[64]; unsigned own = 1; s[t] = 2; add(&own, fibonacci(t % 8)); "
         "add(s + t, own); add(y + t, s[t]);");
}

TEST_F(SimKernel, CooperativeGroupsAndCubWork) {
  before_ =
      "#include <cooperative_groups.h>\n#include <cooperative_groups/reduce.h>\nnamespace cg = "
      "cooperative_groups;";
  passes(
      [](u32 t) { return t / 8 * 64 + 28 + (t % 2 == 1 ? t % 32 / 2 : 0); },
      "y[t] = cg::reduce(cg::tiled_partition<8>(cg::this_thread_block()), t, cg::plus<unsigned>());"
      "if (t % 2 == 1) y[t] += cg::coalesced_threads().thread_rank();");
  passes([](u32) { return 2016; },
         "y[t] = cg::reduce(cg::tiled_partition<64>(cg::this_thread_block()), t, "
         "cg::plus<unsigned>());");
  passes([](u32 t) { return 63 - t; },
         "__shared__ unsigned s[64]; auto all = cg::tiled_partition<64>(cg::this_thread_block()); "
         "s[t] = t; all.sync(); y[t] = s[63 - t];");
  before_ = "#include <cub/block/block_radix_sort.cuh>\n#include <cub/block/block_scan.cuh>";
  passes([](u32 t) { return t * (t + 1) / 2; },
         "using Sort = cub::BlockRadixSort<unsigned, 64, 1>; using Scan = cub::BlockScan<unsigned, "
         "64>;"
         "__shared__ Sort::TempStorage sort; __shared__ Scan::TempStorage scan; unsigned keys[1] = "
         "{t * 37 % 64};"
         "Sort(sort).Sort(keys); Scan(scan).InclusiveSum(keys[0], y[t]);");
}

TEST_F(SimKernel, ABarrierObjectOrdersOnlyThoseThatWait) {
  before_ = "#include <cuda/barrier>";
  const auto reversed = [](const std::string& between) {
    return "__shared__ cuda::barrier<cuda::thread_scope_block> b; __shared__ unsigned s[64]; if (t "
           "== 0) init(&b, 64); __syncthreads();\n s[t] = t;\n" +
           between + "\n y[t] = s[63 - t];";
  };
  finding(FindingKind::race, {3, 5}, reversed("(void)b.arrive();"));
  passes([](u32 t) { return 63 - t; }, reversed("b.arrive_and_wait();"));
}

// Warp 0 produces and warp 1 consumes.
TEST_F(SimKernel, AnArrivalOrdersOnlyWhatCameBeforeIt) {
  before_ = R"(#define ARRIVE(n) asm volatile("bar.arrive " #n ", 64;" ::: "memory");
#define WAIT(n) asm volatile("bar.sync " #n ", 64;" ::: "memory");
__shared__ unsigned s[32];)";
  const auto handed_over = [](const std::string& producer, const std::string& consumer) {
    return "for (unsigned i = 1; i <= 3; ++i) {\n if (t < 32) { " + producer + " }\n else { " +
           consumer + " } }";
  };
  passes([](u32 t) { return t < 32 ? 0 : 6 * (t - 32); },
         handed_over("s[t] = i * t; ARRIVE(1) WAIT(2)", "WAIT(1) y[t] += s[t - 32]; ARRIVE(2)"));
  finding(FindingKind::race, {3, 4},
          handed_over("ARRIVE(1) s[t] = i * t; WAIT(2)", "WAIT(1) y[t] += s[t - 32]; ARRIVE(2)"));
  finding(FindingKind::race, {3, 4},
          handed_over("s[t] = i * t; ARRIVE(1) WAIT(2)", "WAIT(1) ARRIVE(2) y[t] += s[t - 32];"));
  // The one that arrives learns nothing, and an exit passes nothing on.
  finding(FindingKind::race, {3, 4},
          "\n if (t < 32) { ARRIVE(1) y[t] = z[t]; }\n else { z[t - 32] = t; WAIT(1) }");
  finding(FindingKind::race, {3, 4},
          "\n if (t < 32) { ARRIVE(1) z[t] = t; }\n else { WAIT(1) y[t] = z[t - 32]; }");
  passes([](u32 t) { return t < 32 ? 0 : t - 32; },
         "if (t < 32) { z[t] = t; ARRIVE(1) } else { WAIT(1) y[t] = z[t - 32]; }");
  passes(
      [](u32 t) { return t < 32 ? 0 : t - 32; },
      R"(if (t < 32) { z[t] = t; ARRIVE(1) WAIT(2) } else { asm volatile("bar.sync 1;" ::: "memory"); y[t] = z[t - 32]; ARRIVE(2) })");
  // A barrier that arrivals alone have filled starts afresh. One that is not full cannot.
  passes([](u32 t) { return t; },
         R"(asm volatile("bar.arrive 1, 32; bar.arrive 1, 32;"); y[t] = t;)");
  EXPECT_THAT(run("if (t < 32) { ARRIVE(1) ARRIVE(1) }").reason,
              HasSubstr("again before it is full"));
  EXPECT_THAT(finding(FindingKind::divergent_barrier, {4, 5},
                      "\n if (t < 32) { ARRIVE(1) }\n else { WAIT(2) }"),
              HasSubstr("Barrier 2 opens when 64 threads"));
}

TEST_F(SimKernel, PrintfAndAssertNameTheirThread) {
  const Result printed = run(R"(if (t == 33) printf("%d %.1f %s\n", -5, 2.5, "text");)", 2);
  EXPECT_THAT(
      printed.sides.cuda.value().recording.printed,
      ElementsAre(AllOf(HasSubstr("block 0"), HasSubstr("thread 33"), HasSubstr("-5 2.5 text")),
                  HasSubstr("block 1")));
  EXPECT_THAT(finding(FindingKind::assertion, {3}, "\n assert(t != 9);"),
              AllOf(HasSubstr("thread 9"), HasSubstr("t != 9")));
}

TEST_F(SimKernel, WhatIsNotCoveredIsNamed) {
  const Result result = run(
      R"(asm volatile("{ .reg .b32 a; movmatrix.sync.aligned.m8n8.trans.b16 %0, %1; }" : "=r"(y[t]) : "r"(t));)");
  EXPECT_EQ(result.status, Status::skipped);
  EXPECT_THAT(result.reason, AllOf(HasSubstr("does not cover movmatrix"), HasSubstr("k.cu:2")));
}

}  // namespace
}  // namespace lanewise::test
