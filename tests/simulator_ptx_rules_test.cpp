// PTX is read as ptxas reads it, or refused by name, and a breach of its rules is a finding.

#include "common/error.hpp"
#include "cuda/frontend/compiler.hpp"
#include "simulator/ptx/lower.hpp"
#include "tests/one_launch.hpp"

namespace lanewise::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr u32 kThreadsOfATest = 64;
constexpr std::size_t kWordsOfATest = 1024;

struct Simulated {
  std::vector<Finding> findings;
  std::vector<Note> notes;
  std::string refusal;
  std::vector<u32> y;
};

// One block, with x[i] = i and an output y.
Simulated simulated(const Code& code) {
  std::vector<u32> x(kWordsOfATest);
  for (u32 i = 0; i < x.size(); ++i) x[i] = i;
  const ElementType words = ElementType::of<u32>();
  Plan plan{.buffers = {{"x", words, x.size(), Role::input, data_of(x)},
                        {"y", words, x.size(), Role::output, data_of(std::vector<u32>(x.size()))}}};
  plan.passes.emplace_back().cuda = Launch{code, {1}, {kThreadsOfATest}, {"x", "y"}};
  OpenDevice device = simulator();
  try {
    const PlanRun run(device, plan);
    const Result result = run.result();
    return {result.findings, result.notes, "",
            values_of<u32>(run.side(Api::cuda)->runs().at(0).at(1))};
  } catch (const Unsupported& cause) {
    return {.refusal = cause.what()};
  }
}

// The thread's number is in t, and `x` and `y` lead to its words. Then it stores r.
Simulated simulated_ptx(const std::string& body, const std::string& before = "") {
  const std::string text = fmt::format(R"(.version 8.1
.target sm_90
.address_size 64
{}
.visible .entry k(.param .u64 in, .param .u64 out) {{
.reg .b32 t, r, s; .reg .b64 x, y, l; .reg .pred p; mov.u32 t, %tid.x;
ld.param.u64 x, [in]; mad.wide.u32 x, t, 4, x; ld.param.u64 y, [out]; mad.wide.u32 y, t, 4, y;
{}
st.global.u32 [y], r;
}})",
                                       before, body);
  return simulated({.source = {"k.ptx", text}, .entry = "k", .compiler = Compiler::none});
}

void expect_values(const Simulated& run, const std::function<u32(u32)>& expected) {
  ASSERT_EQ(run.refusal, "");
  for (const Finding& finding : run.findings) ADD_FAILURE() << finding.message;
  for (u32 t = 0; t < kThreadsOfATest; ++t) ASSERT_EQ(run.y.at(t), expected(t)) << "y[" << t << "]";
}

// The messages, which must all be of this kind.
std::string messages_of(FindingKind kind, const Simulated& run) {
  std::string all = run.refusal;
  EXPECT_FALSE(run.findings.empty());
  for (const Finding& finding : run.findings) {
    EXPECT_EQ(finding.kind, kind) << finding.message;
    all += finding.message + '\n';
  }
  return all;
}

Bytes contents_of(const std::string& declarations) {
  return sim::first_contents(cuda::ptx::parse(declarations, "k.ptx"), "v",
                             [](std::string_view) { return 0x112233440000; });
}

// The values are those that ptxas puts in a cubin.
TEST(SimPtxSyntax, ConstantsAndInitializersAreThoseOfPtxas) {
  const std::map<std::string, i64> values{{"1 + 2 * 3 - 010", -1},
                                          {"1 | 2 ^ 3 & 4 == 4", 3},
                                          {"-7 % 4", 1},
                                          {"-7 / 2", -3},
                                          {"~0 >> 60", 15},
                                          {"-8 >> 1U", -4},
                                          {"(-8 | 0) >> 60", -1},
                                          {"(1 ? -8 : 0U) >> 60", -1},
                                          {"(-1 < 0U) + 2", 2},
                                          {"(.u64)-1 >> 60", 15},
                                          {"0xffffffffffffffff >> 60", 15},
                                          {"1.5 < 2e+0", 1},
                                          {"0x1e+0b11", 33},
                                          {"WARP_SZ << 1 /* ; */", 64},
                                          {"generic(w) + 2 * 4", 0x112233440008}};
  for (const auto& [text, value] : values) {
    const Bytes bytes = contents_of(".global .u32 w; .global .u64 v = " + text + ";");
    EXPECT_THAT(view_as<i64>(bytes), ElementsAre(value)) << text;
  }
  const Bytes rows = contents_of(".const .u32 v[][2] = {{1}, {2, 3}};");
  EXPECT_THAT(view_as<u32>(rows), ElementsAre(1, 2, 3, 0));
  const Bytes third = contents_of(".global .f32 v = 1.0 / 3.0;");
  EXPECT_THAT(view_as<u32>(third), ElementsAre(0x3eaaaaab));
  const Bytes masked = contents_of(".global .u8 w, v[] = {0xff(w + 7), 0xff0000(generic(w))};");
  EXPECT_THAT(view_as<u8>(masked), ElementsAre(7, 0x44));
  for (const char* wrong : {"1 / 0", "1 + 1.0", "(1", "1 2", "09", "{1, 2}"})
    EXPECT_THROW(contents_of(fmt::format(".global .u64 v = {};", wrong)), InputError) << wrong;
}

TEST(SimPtxSyntax, OperandsAreReadWhole) {
  expect_values(simulated_ptx("add.u32 r, t + 2, 3 * (1 + 1);"), [](u32 t) { return t + 8; });
  expect_values(simulated_ptx("ld.global.u32 r, [x + 2 * 4];"), [](u32 t) { return t + 2; });
  expect_values(simulated_ptx("sub.cc.u32 s, t, 5; addc.u32 r, 0, 0;"),
                [](u32 t) { return t >= 5 ? 1 : 0; });
  expect_values(simulated_ptx("mov.u32 r, t; { .reg .b32 r, q<2>; mov.u32 q01, 9; mov.u32 r, q1; "
                              "mov.u32 s, r; } add.u32 r, r, s;"),
                [](u32 t) { return t + 9; });
}

TEST(SimPtxSyntax, WhatIsNotKnownIsRefusedOnlyWhereItIsReached) {
  const std::map<std::string, std::string> refusals{
      {"ld.global.u32 r, a[1];", "such an address in ld.global.u32"},
      {"add.f32 r, t + 2, t;", "such an operand of add.f32"},
      {"mov.u32 r, %gridid;", "%gridid"},
      {"max.xorsign.abs.f32 r, t, t;", "max.xorsign.abs.f32"},
      {"vabsdiff4.u32.u32.u32 r.b0, t, t, t;", "vabsdiff4"},
      {"barrier.cluster.arrive;", "barrier.cluster.arrive"}};
  for (const auto& [line, name] : refusals) {
    EXPECT_THAT(simulated_ptx(line, ".global .u32 a[2];").refusal,
                AllOf(HasSubstr(name), HasSubstr("k.ptx:8")));
    expect_values(
        simulated_ptx("mov.u32 r, t; setp.eq.u32 p, t, 99; @p " + line, ".global .u32 a[2];"),
        [](u32 t) { return t; });
  }
}

TEST(SimPtxSyntax, FunctionsTakeRegistersConstantsAndPointers) {
  const std::string functions = R"(
.func (.reg .b32 res) scale(.reg .b32 v, .reg .b32 by) { mul.lo.u32 res, v, by; ret; }
.func (.reg .b32 res) twice(.reg .b32 v) { add.u32 v, v, v; mov.u32 res, v; }
.func (.reg .b32 res) total(.reg .b32 v) {
  .reg .pred ends; .reg .b32 less;
  mov.u32 res, 0; setp.eq.u32 ends, v, 0; @ends ret;
  sub.u32 less, v, 1; call (res), total, (less); add.u32 res, res, v;
}
.global .u64 table[2] = {twice, total};
.global .u64 start = table;)";
  expect_values(simulated_ptx("call (r), scale, (t, 3); call (s), twice, (t); add.u32 r, r, s; "
                              "call (s), twice, (4); add.u32 r, r, s; add.u32 r, r, t;",
                              functions),
                [](u32 t) { return 6 * t + 8; });
  expect_values(
      simulated_ptx("ld.global.u64 l, [start]; and.b32 s, t, 1; mad.wide.u32 l, s, 8, l; "
                    "ld.global.u64 l, [l];"
                    "shape: .callprototype (.reg .b32 _) _ (.reg .b32 _); call (r), l, (t), shape;",
                    functions),
      [](u32 t) { return t % 2 == 0 ? 2 * t : t * (t + 1) / 2; });
}

TEST(SimPtxRules, ABarrierHasANumberAndACountOfWholeWarps) {
  const auto said = [](const std::string& body) {
    return messages_of(FindingKind::divergent_barrier,
                       simulated_ptx("mov.u32 r, 1; setp.lt.u32 p, t, 32;" + body));
  };
  EXPECT_THAT(said("mov.u32 s, 17; bar.sync s, 64;"), HasSubstr("names barrier 17"));
  EXPECT_THAT(said("mov.u32 s, 40; bar.sync 1, s;"), HasSubstr("a count of 40 threads"));
  EXPECT_THAT(said("and.b32 s, t, 1; bar.sync s;"),
              HasSubstr("number, and it differs in lanes 1, 3"));
  EXPECT_THAT(said("@p bar.arrive 1, 96; @!p bar.sync 1, 64;"), HasSubstr("the same count"));
  EXPECT_THAT(said("@p barrier.sync 1; @!p barrier.red.popc.u32 r, 1, p;"),
              HasSubstr("waits at the one at"));
  expect_values(simulated_ptx("mov.u32 r, 1; shr.u32 s, t, 5; add.u32 s, s, 14; bar.sync s, 32;"),
                [](u32) { return 1; });
}

TEST(SimPtxRules, OnlyLikeOperationsMeet) {
  const auto halves = [](const std::string& even, const std::string& odd) {
    return simulated_ptx(fmt::format(
        "mov.u32 r, 0; and.b32 s, t, 1; setp.eq.u32 p, s, 0; @p {}, -1; @!p {}, -1;", even, odd));
  };
  for (const auto& [even, odd] : std::map<std::string, std::string>{
           {"vote.sync.any.pred p, p", "vote.sync.all.pred p, !p"},
           {"shfl.sync.up.b32 s, t, 1, 0", "shfl.sync.bfly.b32 s, t, 1, 31"},
           {"redux.sync.min.u32 s, t", "redux.sync.min.s32 s, t"},
           {"match.any.sync.b32 s, t", "match.all.sync.b32 s, t"}}) {
    EXPECT_THAT(messages_of(FindingKind::divergent_barrier, halves(even, odd)),
                HasSubstr("do not take part"))
        << even;
  }
  expect_values(halves("vote.sync.ballot.b32 r, p", "vote.ballot.sync.b32 r, p"),
                [](u32) { return 0x55555555; });
}

TEST(SimPtxRules, VectorAtomicsAndRowsOfMatricesAreAligned) {
  const auto added = [](const std::string& form, int offset) {
    return simulated_ptx(fmt::format("mov.u32 r, 0; ld.param.u64 l, [out]; red.global.add.{};",
                                     fmt::format(fmt::runtime(form), 256 + offset)));
  };
  for (const auto& [form, size] :
       std::map<std::string, int>{{"noftz.f16x2 [l+{}], r", 4},
                                  {"v2.f32 [l+{}], {{r, r}}", 8},
                                  {"v4.f32 [l+{}], {{r, r, r, r}}", 16}}) {
    EXPECT_THAT(messages_of(FindingKind::out_of_bounds, added(form, size / 2)),
                HasSubstr("multiple of"))
        << form;
    expect_values(added(form, size), [](u32) { return 0; });
  }
  const auto rows = [](int offset) {
    return simulated_ptx(
        fmt::format("mov.u32 s, tile; mad.lo.u32 s, t, 16, s; "
                    "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {{s}}, [s+{}]; mov.u32 r, 0;",
                    offset),
        ".shared .align 16 .b8 tile[2048];");
  };
  EXPECT_THAT(messages_of(FindingKind::out_of_bounds, rows(8)),
              HasSubstr("8 bytes past a multiple of 16"));
  expect_values(rows(16), [](u32) { return 0; });
}

TEST(SimPtxRules, InvalidatingAnMbarrierDoesNotRaceWithArrivals) {
  expect_values(
      simulated_ptx(
          "{ .reg .pred first; .reg .b64 state; and.b32 r, t, 31; setp.eq.u32 first, r, 0;"
          "mov.u32 s, bars; shr.u32 r, t, 5; mad.lo.u32 s, r, 8, s;"
          "@first mbarrier.init.shared.b64 [s], 32; bar.sync 0;"
          "mbarrier.arrive.shared.b64 state, [s]; @first mbarrier.inval.shared.b64 [s]; }",
          ".shared .align 8 .b8 bars[64];"),
      [](u32 t) { return t / 32; });
}

TEST(SimPtxRules, ACopyLandsAtTheWaitForItsGroup) {
  const auto copied = [](const std::string& steps) {
    return simulated_ptx(
        "mov.u32 s, tile; mad.lo.u32 s, t, 8, s; cp.async.ca.shared.global [s], [x], 4; "
        "cp.async.commit_group;"
        "cp.async.ca.shared.global [s+4], [x+1024], 4, 1;" +
            steps,
        ".shared .align 16 .b8 tile[1024];");
  };
  const char* const second = "ld.shared.u32 r, [s+4];";
  expect_values(copied("cp.async.commit_group; cp.async.wait_group 1; ld.shared.u32 r, [s];"),
                [](u32 t) { return t; });
  expect_values(copied(fmt::format("cp.async.wait_all; {}", second)), [](u32 t) { return t; });
  for (const char* too_soon :
       {"", "cp.async.wait_group 0;", "cp.async.commit_group; cp.async.wait_group 1;"}) {
    EXPECT_THAT(messages_of(FindingKind::race, copied(too_soon + std::string(second))),
                HasSubstr("before the wait"))
        << too_soon;
  }
  const std::string others = "xor.b32 s, s, 256; ld.shared.u32 r, [s];";
  messages_of(FindingKind::race, copied("cp.async.wait_all;" + others));
  expect_values(copied("cp.async.wait_all; bar.sync 0;" + others), [](u32 t) { return t ^ 32; });
  EXPECT_FALSE(copied("bar.sync 0; cp.async.wait_all;" + others).findings.empty());
}

class SimSource : public testing::Test {
 protected:
  void SetUp() override {
    try {
      cuda::compiler_version();
    } catch (const Unsupported& cause) {
      GTEST_SKIP() << cause.what();
    }
  }

  // `before` is line 1, and `body` starts at line 3.
  static Simulated run(const std::string& before, const std::string& body,
                       std::vector<std::string> options = {"-G"}) {
    const std::string text =
        before +
        "\n__global__ void k(const unsigned* x, unsigned* y) { const unsigned t = threadIdx.x;\n" +
        body + "\n}\n";
    return simulated({.source = {"k.cu", text}, .entry = "k", .options = std::move(options)});
  }
};

TEST_F(SimSource, AnUnsetVariableAndAMissingReturnAreFoundAtEachCall) {
  const auto said = [](const std::string& before, const std::string& body) {
    return messages_of(FindingKind::uninitialized, run(before, body));
  };
  EXPECT_THAT(said("", "unsigned v; if (x[t] & 1) v = 5;\n y[t] = v;"), HasSubstr("k.cu:4"));
  said("__device__ unsigned f(unsigned v) { if (v > 0) return v; }",
       "for (int i = 1; i >= 0; --i) y[t] = f(i);");
  EXPECT_THAT(said("__device__ unsigned f(int n) { unsigned a[2]; for (int i = 0; i < n; ++i) a[i] "
                   "= 1; return a[1]; }",
                   "for (int i = 2; i > 0; --i) y[t] = f(i);"),
              HasSubstr("a[1]"));
  const std::string pair =
      "struct P { char c; unsigned a, b; }; __device__ P f(unsigned v) { P p; p.a = v; return p; }";
  said(pair, "y[t] = f(t).b;");
  expect_values(run(pair, "P p = f(t), q = p; y[t] = q.a;"), [](u32 t) { return t; });
}

TEST_F(SimSource, APrivateArrayEndsWhereItsSourceSays) {
  const auto indexed = [](int count) {
    return run(
        "__device__ unsigned at(const unsigned* p, unsigned i) { return p[i]; }",
        fmt::format(
            "unsigned a[3] = {{1, 2, 3}}; uint2 after = {{t, t}}; unsigned b[2] = {{4, 5}};\n"
            "y[t] = at(a, t % {}) + after.x + b[t % 2];",
            count));
  };
  EXPECT_THAT(messages_of(FindingKind::out_of_bounds, indexed(4)), HasSubstr("a[3]"));
  expect_values(indexed(3), [](u32 t) { return t % 3 + 1 + t + 4 + t % 2; });
}

TEST_F(SimSource, UnoptimisedLibrariesRaiseNoAlarm) {
  expect_values(
      run("#include <cub/block/block_reduce.cuh>\n#include <cub/block/block_scan.cuh>",
          "using Scan = cub::BlockScan<unsigned, 64>; using Reduce = cub::BlockReduce<unsigned, "
          "64>;"
          "__shared__ Scan::TempStorage scan; __shared__ Reduce::TempStorage reduce;"
          "unsigned items[2] = {t, 1}, own; Scan(scan).ExclusiveSum(items, items); if (t < 40) own "
          "= t;"
          "const unsigned sum = Reduce(reduce).Sum(own, 40); y[t] = t == 0 ? sum : items[0];"),
      [](u32 t) { return t == 0 ? 780 : t * (t + 1) / 2; });
  expect_values(run("struct A { __device__ virtual unsigned f(unsigned v) = 0; };"
                    "struct B : A { __device__ unsigned f(unsigned v) override { return v < 2 ? 1 "
                    ": v + f(v - 1); } };"
                    "struct C : A { __device__ unsigned f(unsigned) override { return 7; } };",
                    "B b; C c; A* a = t % 2 ? static_cast<A*>(&b) : &c; y[t] = a->f(t % 4);"),
                [](u32 t) {
                  return std::array{7, 1, 7, 6}.at(t % 4);
                });
}

TEST_F(SimSource, AFindingInTheToolkitsFunctionNamesItsCaller) {
  EXPECT_THAT(messages_of(FindingKind::out_of_bounds,
                          run("", "atomicAdd(y, 1);\n atomicAdd(y + 1024, 1);")),
              AllOf(HasSubstr("k.cu:4"), Not(HasSubstr("k.cu:3"))));
}

TEST_F(SimSource, GoingRoundABarrierIsNotedAndReturningIsNot) {
  const auto is_noted = [](const std::string& body) {
    const Simulated ran = run("", body);
    EXPECT_TRUE(ran.refusal.empty() && ran.findings.empty()) << body;
    return std::ranges::count(ran.notes, NoteKind::barrier_in_branch, &Note::kind) == 1;
  };
  EXPECT_TRUE(is_noted("if (t < 9) { __syncthreads(); }"));
  EXPECT_TRUE(is_noted("if (t >= 32) { y[t] = 1; } else { __syncthreads(); }"));
  EXPECT_TRUE(is_noted(
      "if (t > 50) return;\n for (int i = t; i < 70; i += 64) __syncthreads();\n y[t] = 1;"));
  EXPECT_FALSE(is_noted("if (t > 8) { y[t] = 1; return; } __syncthreads();"));
  EXPECT_FALSE(is_noted("if (t > 8)\n return;\n __syncthreads();\n y[t] = 1;"));
  EXPECT_FALSE(
      is_noted("if (x[0] == 0) { __syncthreads(); } if (t < 32) asm(\"bar.sync 1, 32;\");"));
}

TEST_F(SimSource, AKernelWithAGridBarrierIsLaunchedCooperatively) {
  const std::string groups = "#include <cooperative_groups.h>";
  expect_values(
      run(groups, "y[64 + t] = t; cooperative_groups::this_grid().sync(); y[t] = y[127 - t];", {}),
      [](u32 t) { return 63 - t; });
  expect_values(run(groups, "y[t] = cooperative_groups::this_grid().thread_rank();"),
                [](u32 t) { return t; });
}

// The first warp multiplies a[i] = i % 3 by b[i] = i % 5, which are stored by rows.
const char* const kWmmaProduct = R"(#include <mma.h>
using namespace nvcuda::wmma;
template <int M, int N, int K, class In, class Stored, class Sum>
__device__ void product(unsigned* y, int skew = 0, int padding = 0, unsigned lanes = 32) {
  constexpr int kRow = 32;
  __shared__ alignas(32) Stored a[33 * kRow], b[K * kRow]; __shared__ alignas(32) Sum c[M * N];
  for (int i = threadIdx.x; i < 33 * kRow; i += 64) a[i] = Stored((i / kRow * K + i % kRow) % 3);
  for (int i = threadIdx.x; i < K * kRow; i += 64) b[i] = Stored((i / kRow * N + i % kRow) % 5);
  __syncthreads();
  fragment<matrix_a, M, N, K, In, row_major> left; fragment<matrix_b, M, N, K, In, row_major> right;
  fragment<accumulator, M, N, K, Sum> sum;
  if (threadIdx.x < 32) {
    fill_fragment(sum, Sum(0)); load_matrix_sync(left, a + skew, kRow - padding); load_matrix_sync(right, b, kRow);
    if (threadIdx.x < lanes) mma_sync(sum, left, right, sum);
    store_matrix_sync(c, sum, N, mem_row_major);
  }
  __syncthreads();
  if (lanes == 32) y[threadIdx.x] += unsigned(c[threadIdx.x * (M * N / 64)]);
})";

TEST_F(SimSource, EveryWmmaShapeMultiplies) {
  const auto element = [](u32 t, u32 m, u32 n, u32 k) {
    const u32 i = t * (m * n / 64);
    u32 sum = 0;
    for (u32 j = 0; j < k; ++j) sum += (i / n * k + j) % 3 * ((j * n + i % n) % 5);
    return sum;
  };
  expect_values(
      run(kWmmaProduct,
          "product<16, 16, 16, half, half, float>(y); product<32, 8, 16, half, half, float>(y);"
          "product<8, 32, 16, signed char, signed char, int>(y);"
          "product<16, 16, 8, precision::tf32, float, float>(y); product<8, 8, 4, double, double, "
          "double>(y);",
          {}),
      [&](u32 t) {
        return element(t, 16, 16, 16) + element(t, 32, 8, 16) + element(t, 8, 32, 16) +
               element(t, 16, 16, 8) + element(t, 8, 8, 4);
      });
}

TEST_F(SimSource, WmmaTakesOneAlignedPlaceAndAWholeWarp) {
  const auto said = [](FindingKind kind, const std::string& arguments) {
    return messages_of(
        kind,
        run(kWmmaProduct, "product<16, 16, 16, half, half, float>(y, " + arguments + ");", {}));
  };
  EXPECT_THAT(said(FindingKind::out_of_bounds, "8"), HasSubstr("16 bytes past a multiple of 32"));
  EXPECT_THAT(said(FindingKind::out_of_bounds, "0, 4"), HasSubstr("stride, of 28 elements"));
  EXPECT_THAT(said(FindingKind::undefined, "t % 2 * 16"),
              HasSubstr("pointer, and it differs in lanes"));
  EXPECT_THAT(said(FindingKind::divergent_barrier, "0, 0, 16"), HasSubstr("without lanes 16-31"));
}

// The lanes of a quad hold a number from 0 to 15 between them.
TEST(DeviceQuads, VoteAsTheSimulatorDoes) {
  const Device& device = *opened().system().devices.vulkan;
  std::vector<u32> flags(128);
  for (u32 i = 0; i < flags.size(); ++i) flags[i] = i / 4 >> i % 4 & 1;
  const OneLaunch launch{Api::vulkan,
                         {.source = {"quads.comp", R"(#version 450
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_EXT_shader_quad_control : require
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) buffer Y { uint y[]; };
void main() {
  const uint t = gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID;
  y[t] = uint(subgroupQuadAny(x[t] != 0)) + 2 * uint(subgroupQuadAll(x[t] != 0));
  if (t % 4 != 0) y[t] += 4 * uint(subgroupQuadAny(x[t] != 0)) + 8 * uint(subgroupQuadAll(x[t] != 0));
})"}},
                         {1},
                         {128},
                         data_of(flags),
                         128 * sizeof(u32)};
  Data real;
  try {
    real = launch.output_on(opened());
  } catch (const Error& cause) {
    GTEST_SKIP() << "it needs quad control: " << cause.what();
  }
  OpenDevice on_cpu = simulator(device.subgroup_size);
  EXPECT_EQ(values_of<u32>(launch.output_on(on_cpu)), values_of<u32>(real));
}

}  // namespace
}  // namespace lanewise::test
