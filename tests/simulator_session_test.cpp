// The simulator as a library: its memory, its cores and its samples.

#include <numeric>

#include "cuda/frontend/compiler.hpp"
#include "cuda/frontend/inspect.hpp"
#include "simulator/session/session.hpp"
#include "tests/support.hpp"

namespace lanewise::test {
namespace {

using sim::Range;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Every kernel takes two pointers.
constexpr const char* kSessionKernels = R"(
#define KERNEL(name) extern "C" __global__ void name(unsigned* x, unsigned* y)
#define I (blockIdx.x * blockDim.x + threadIdx.x)
__device__ unsigned calls = 10;
KERNEL(count) { y[0] = ++calls; }
KERNEL(point) { *(unsigned**)x = &calls; }
KERNEL(follow) { y[0] = **(unsigned**)x; }
KERNEL(far) { x[5ull << 28] = 7; y[0] = x[5ull << 28] + 1; }
KERNEL(number) { y[I] = I; }
KERNEL(copy) { y[I] = x[I]; }
KERNEL(twice) { y[I] = 2 * x[I]; }
KERNEL(in_place) { y[I] += 3; }
KERNEL(sum_floats) { atomicAdd((float*)y + I % 3, 1.0f / (1 + I)); }
KERNEL(tickets) { y[1 + I] = atomicAdd(y, 1); }
KERNEL(read_own_sum) { atomicAdd(y + I, 5); y[I] *= 2; }
KERNEL(far_race) { y[I] = I; if (I == 0) x[0] = y[gridDim.x * blockDim.x - 1]; }
KERNEL(late_race) { x[I] = y[I]; if (I == gridDim.x * blockDim.x - 1) y[0] = 1; }
KERNEL(one_stray) { y[blockIdx.x == 37 ? -1 : (int)I] = 1; }
KERNEL(branch_on) { y[I] = 1; if (x[I] % 2) { __threadfence(); y[I] = 2; } }
KERNEL(spin) { unsigned long long a = I; while (a != 1ull << 63) a += 2 + 2 * x[0]; y[I] = a; }
KERNEL(reset_first) { y[I] += 3; if (I == blockDim.x) y[0] = 0; }
)";

class SimSession : public testing::Test {
 protected:
  static constexpr u64 kThreads = 64;

  void SetUp() override {
    try {
      static const std::string ptx =
          cuda::compile_without_gpu({.source = {"k.cu", kSessionKernels}, .entry = "count"}).ptx;
      module_ = session_.load(ptx, {.main = {"k.cu", kSessionKernels}});
    } catch (const Unsupported& cause) {
      GTEST_SKIP() << cause.what();
    }
  }

  Range words(const std::string& name, u64 count) {
    return {session_.memory().allocate({name, 4 * count, ElementType::of<u32>()}), 4 * count};
  }
  Range zeros(const std::string& name, u64 count) {
    const Range range = words(name, count);
    session_.memory().fill(range, {});
    return range;
  }
  std::vector<u32> read(Range range) {
    std::vector<u32> values(range.size / 4);
    session_.memory().read(range.address, std::as_writable_bytes(std::span(values)));
    return values;
  }

  sim::LaunchRequest request(const std::string& kernel, Range x, Range y, u64 blocks = 0) {
    sim::LaunchRequest made{
        module_->kernel(kernel), {std::max<u64>(blocks, 1)}, {blocks == 0 ? 1 : kThreads}};
    for (const Range& range : {x, y}) {
      const auto bytes = std::as_bytes(std::span(&range.address, 1));
      made.arguments.emplace_back(Bytes(bytes.begin(), bytes.end()));
    }
    return made;
  }
  sim::LaunchResult launch(const std::string& kernel, Range x, Range y, u64 blocks = 0) {
    return session_.launch(request(kernel, x, y, blocks));
  }
  std::vector<Finding> findings_on_the_host(Range range) {
    return session_.check_defined(range, [](u64, Finding&) { return "reaches the host"; });
  }

  sim::Session session_{{}};
  std::unique_ptr<sim::KernelModule> module_;
};

TEST_F(SimSession, VariablesAndPointersOutliveALaunch) {
  const Range pointer = words("pointer", 2);
  const Range y = words("y", 1);
  launch("point", pointer, y);
  launch("count", {}, y);
  launch("count", {}, y);
  session_.memory().unset(y);
  launch("follow", pointer, y);
  EXPECT_THAT(read(y), ElementsAre(12));
  EXPECT_THAT(read(module_->variable("calls").value()), ElementsAre(12));
  EXPECT_THAT(session_.findings().all(), IsEmpty());
}

TEST_F(SimSession, AnAccessOfFreedMemoryNamesIt) {
  const Range gone = zeros("gone", kThreads);
  session_.memory().free(gone.address);
  const sim::LaunchResult result = launch("copy", gone, words("y", kThreads), 1);
  ASSERT_EQ(result.findings.size(), 1U);
  EXPECT_THAT(result.findings[0].message, HasSubstr("reads gone[0], but gone has been freed"));
  EXPECT_TRUE(result.has_strayed);
}

TEST_F(SimSession, AnAllocationMayExceed4GiB) {
  const Range y = words("y", 1);
  EXPECT_THAT(launch("far", words("huge", u64{6} << 28), y).findings, IsEmpty());
  EXPECT_THAT(read(y), ElementsAre(8));
}

TEST_F(SimSession, ThereMayBeAMillionAllocations) {
  for (int i = 0; i < 1'000'000; ++i) session_.memory().allocate({.size = 4});
  const Range y = words("y", 1);
  launch("count", {}, y);
  EXPECT_THAT(read(y), ElementsAre(11));
}

TEST_F(SimSession, OnlyWhatIsComputedFromUnsetMemoryIsAFindingOnTheHost) {
  const Range x = words("x", kThreads);
  const Range y = words("y", kThreads);
  const Range copied = words("copied", kThreads);
  launch("copy", x, y, 1);
  EXPECT_THAT(findings_on_the_host(y), IsEmpty());
  launch("twice", y, x, 1);
  session_.memory().copy(copied.address, x);
  const std::vector<Finding> found = findings_on_the_host(copied);
  ASSERT_EQ(found.size(), 1U);
  EXPECT_THAT(found[0].message, HasSubstr("reads x[0] before anything is written there"));
}

TEST_F(SimSession, NeitherValuesNorFindingsDependOnTheCores) {
  constexpr u64 kBlocks = 200;
  const std::map<std::string, std::size_t> kFindings{
      {"number", 0},       {"in_place", 0}, {"sum_floats", 0}, {"tickets", 0},
      {"read_own_sum", 0}, {"far_race", 1}, {"late_race", 1},  {"one_stray", 1}};
  for (const auto& [kernel, count] : kFindings) {
    std::vector<std::pair<std::vector<u32>, std::vector<std::string>>> runs;
    // The last is the most careful way, which remembers everything.
    for (const u32 cores : {7, 2, 1, 0}) {
      const Range y = zeros("y", kBlocks * kThreads + 1);
      sim::LaunchRequest wanted = request(kernel, zeros("x", kBlocks * kThreads), y, kBlocks);
      wanted.most_cores = cores;
      wanted.kernel->mode = cores == 0 ? sim::Mode::in_full : sim::Mode::side_by_side;
      wanted.kernel->suspects.assign(wanted.kernel->access_steps.size(), cores == 0 ? 1 : 0);
      session_.forget_findings();
      std::vector<std::string> said;
      for (const Finding& finding : session_.launch(wanted).findings)
        said.push_back(fmt::format("{} {}", finding.message, finding.count));
      EXPECT_EQ(said.size(), count) << kernel;
      runs.emplace_back(read(y), said);
      EXPECT_EQ(runs.back(), runs.front()) << kernel << " on " << cores;
    }
  }
}

TEST_F(SimSession, UndoingALaunchKeepsWhatTheHostWroteBesideIt) {
  // As another thread of the host would, it counts in a neighbouring word while the launch runs.
  struct Neighbour : sim::Observer {
    void block_ended(const sim::Block& /*block*/, bool /*has_stopped*/) override {
      ++*word;
      ++times;
    }
    void launch_undone() override { was_undone = true; }

    u32* word = nullptr;
    u32 times = 0;
    bool was_undone = false;
  } neighbour;
  std::vector<u32> host(2 * kThreads + 2);
  neighbour.word = &host.back();
  const sim::Address y = session_.memory().allocate(
      {.size = 4 * host.size(), .bytes = reinterpret_cast<std::byte*>(host.data())});
  sim::LaunchRequest wanted = request("reset_first", {}, {y}, 2);
  wanted.observers = {&neighbour};
  session_.launch(wanted);
  ASSERT_TRUE(neighbour.was_undone);
  EXPECT_EQ(host.back(), neighbour.times);
  EXPECT_EQ(host[1], 3U);
}

TEST_F(SimSession, ALaunchThatIsNotWatchedOnlyRuns) {
  const Range y = zeros("y", 40 * kThreads);
  sim::LaunchRequest wanted = request("far_race", zeros("x", 1), y, 40);
  wanted.is_watched = false;
  EXPECT_THAT(session_.launch(wanted).findings, IsEmpty());
  EXPECT_EQ(read(y).back(), 40 * kThreads - 1);
}

TEST_F(SimSession, AFootprintHasTheBytesThatWereReallyTouched) {
  const Range x = zeros("x", 1000);
  const Range y = words("y", 1000);
  sim::LaunchRequest wanted = request("copy", x, y, 3);
  wanted.records_footprint = true;
  wanted.most_cores = 2;
  const sim::Footprint footprint = session_.launch(wanted).footprint;
  ASSERT_EQ(footprint.size(), 2U);
  for (const sim::Touched& touched : footprint) {
    const sim::Address start = (touched.writes ? y : x).address;
    EXPECT_THAT(touched.bytes.intervals(), ElementsAre(std::pair(start, start + kThreads * 3 * 4)));
  }
}

TEST_F(SimSession, WhatASampleLeavesOutIsUnknownAndNoFinding) {
  constexpr u64 kBlocks = u64{1} << 24;
  const Range x = words("x", kBlocks * kThreads);
  const Range y = words("y", kBlocks * kThreads);
  sim::LaunchRequest first = request("number", {}, x, kBlocks);
  first.budget = 1 << 24;
  first.sampling = {.budget = 1, .most_blocks = 2, .writable = {x.address}};
  EXPECT_EQ(session_.launch(first).blocks_run, 2U);
  EXPECT_THAT(read({x.address + x.size - 4, 4}), ElementsAre(kBlocks * kThreads - 1));

  // Block 0 finishes. Block 1 stops at its branch, and what it wrote before that is not to be
  // trusted.
  sim::LaunchRequest second = request("branch_on", x, y, 2);
  second.sampling = {.follows_a_sample = true, .writable = {y.address}};
  EXPECT_TRUE(session_.launch(second).usage.has_stopped_blocks);
  EXPECT_THAT(read({y.address, 8}), ElementsAre(1, 2));
  EXPECT_EQ(session_.memory().window_on(y).storage->next_undefined(0, y.size), 4 * kThreads);
  EXPECT_THAT(findings_on_the_host(y), IsEmpty());
  EXPECT_THAT(session_.findings().all(), IsEmpty());
}

TEST_F(SimSession, ALoopThatSpendsTheBudgetIsNamed) {
  sim::LaunchRequest wanted = request("spin", zeros("x", 1), words("y", kThreads), 1);
  wanted.budget = 1 << 22;
  const sim::LaunchResult result = session_.launch(wanted);
  ASSERT_EQ(result.ending, sim::Ending::given_up);
  EXPECT_THAT(refusal<OverBudget>([&] { std::rethrow_exception(result.cause); }),
              HasSubstr("thread 0 of block 0 is still in the loop at k.cu:20"));
}

}  // namespace
}  // namespace lanewise::test
