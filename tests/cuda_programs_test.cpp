// Whole CUDA programs under `lanewise simulate`. The outputs in right/ and faulty/ are an H100's.

#include "common/text.hpp"
#include "cuda/frontend/toolkit.hpp"
#include "tests/shell.hpp"

namespace lanewise::test {
namespace {

using testing::HasSubstr;

std::string cuda_program(const std::string& name) {
  return std::filesystem::absolute("tests/programs/cuda") / name;
}

class CliCudaProgram : public Shell {
 protected:
  void SetUp() override {
    try {
      cuda::tool_identity("nvcc");
    } catch (const Unsupported& missing) {
      GTEST_SKIP() << missing.what();
    }
  }

  // All run in one folder, so that a source is built once.
  Outcome simulate(const std::string& source, const std::string& arguments = "") {
    return shell(fmt::format("cd {} && lanewise simulate --json {} {} {}",
                             shell_word(cuda_program("")), shell_word(folder / "results.json"),
                             source, arguments));
  }

  std::vector<Finding> findings() { return report("results.json").results.at(0).findings; }

  void expect_right(const Outcome& run, const std::string& output) {
    EXPECT_EQ(run.code, 0) << run.err;
    EXPECT_EQ(run.out, read_text(cuda_program(output)));
  }

  // Builds a program of one launch by hand, and runs it.
  Outcome simulate_built(const std::string& options) {
    write_text(folder / "one.cu", R"(
      __global__ void store(int* to) { *to = 1; }
      int main() {
        int* to;
        cudaMalloc(&to, 4);
        store<<<1, 1>>>(to);
        return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
      })");
    return shell(
        fmt::format("nvcc -cudart shared {} one.cu -o one && lanewise simulate ./one", options));
  }
};

TEST_F(CliCudaProgram, RightOnesPrintWhatACardPrints) {
  for (const std::string name :
       {"error-codes", "image-invert", "occupancy", "textures", "two-stage-sum"})
    expect_right(simulate("all.cu", name), "right/" + name + ".txt");
}

TEST_F(CliCudaProgram, CallsAreAnsweredAsDocumented) {
  expect_right(simulate("calls.cu"), "calls.txt");
  expect_right(simulate("all.cu", "objects"), "objects.txt");
}

TEST_F(CliCudaProgram, ThrustAndCubWork) {
  expect_right(simulate("right/thrust-and-cub.cu"), "right/thrust-and-cub.txt");
}

TEST_F(CliCudaProgram, FaultyOnesAreFoundAtTheirLines) {
  for (const std::string name :
       {"block-too-large", "bytes-for-elements", "forgot-copy", "host-pointer-in-kernel",
        "managed-read-early", "two-streams-no-event"}) {
    SCOPED_TRACE(name);
    EXPECT_EQ(simulate("all.cu", name).code, 1);
    const std::vector<Finding> found = findings();
    ASSERT_EQ(found.size(), 1U);
    EXPECT_THAT(read_text(cuda_program("faulty/" + name + ".cu")),
                testing::StartsWith(fmt::format("// {}:", to_string(found[0].kind))));
    EXPECT_EQ(found[0].locations.empty(), found[0].kind == FindingKind::invalid_call);
    for (const Location& location : found[0].locations)
      EXPECT_THAT(location.source, HasSubstr("// FAULT"));
    expect_right(simulate("all.cu", "fixed-" + name), "faulty/" + name + ".txt");
  }
}

TEST_F(CliCudaProgram, EachFaultIsFoundAndItsCureIsClean) {
  using enum FindingKind;
  const std::vector<std::tuple<std::string, FindingKind, std::string>> faults{
      {"non_blocking_stream", race,
       "`cases::increase` (launch 2) reads what `cases::put` (launch 1) wrote"},
      {"event_too_early", race, "(launch 2) wrote"},
      {"plain_beside_atomic", race, "no cudaStreamWaitEvent"},
      {"overlapping_halves", race, "cudaMemsetAsync overwrites"},
      {"graph_without_edge", race, "(launch 2) overwrites"},
      {"free_in_other_stream", race, "cudaFreeAsync"},
      {"pinned_reused", race, "the host overwrites what cudaMemcpyAsync may still be reading"},
      {"after_neighbours", race, "at byte 252 of cudaMallocManaged #1 (256 bytes)"},
      {"small_signal_stack", race, "at byte 252"},
      {"host_beside_atomic", race, "the host"},
      {"system_call", race, "at byte 124"},
      {"other_stream_awaited", race, "the host reads what `cases::put` (launch 2)"},
      {"unset_managed", uninitialized, "reaches the host"},
      {"unset_computed", uninitialized, "reaches the host in a cudaMemcpy"},
      {"use_after_free", out_of_bounds, "freed"},
      {"copy_too_long", invalid_call,
       "the destination of 8 bytes is at byte 0 of cudaMalloc #2 (4 bytes)"},
      {"wrong_free", invalid_call, "needs cudaFreeHost"},
      {"outside_a_surface", out_of_bounds, "(4, 0)"},
      {"unset_texel", uninitialized, "reaches the host"},
      {"freed_array", out_of_bounds, "freed"},
      {"texture_too_early", race, "`cases::take_texels` (launch 2) reads"},
      {"no_grid_barrier", race, "block"},
      {"not_cooperative", assertion, "not cooperative"},
      {"past_a_malloc", out_of_bounds, "malloc"},
      {"freed_twice", invalid_call, "has been freed"},
      {"failed_assertion", assertion, "value > 0"}};
  for (const auto& [name, kind, words] : faults) {
    SCOPED_TRACE(name);
    EXPECT_EQ(simulate("all.cu", name).code, 1);
    EXPECT_THAT(findings(), testing::ElementsAre(testing::AllOf(
                                testing::Field(&Finding::kind, kind),
                                testing::Field(&Finding::message, HasSubstr(words)))));
    const Outcome cured = simulate("all.cu", name + " cured");
    EXPECT_EQ(cured.code, 0) << cured.err;
  }
}

TEST_F(CliCudaProgram, AFailedKernelFailsEveryLaterCall) {
  EXPECT_EQ(simulate("all.cu", "failed_assertion").out, "cudaErrorAssert\ncudaErrorAssert\n");
}

TEST_F(CliCudaProgram, HandlersAndCallbacksAreTheProgramsOwn) {
  for (const auto& [name, output] : {std::pair{"own_handler", "1\nhandled\n"},
                                     {"callback_waits_for_host", "cudaErrorNotReady\n6\n"}}) {
    const Outcome run = simulate("all.cu", name);
    EXPECT_EQ(run.code, 0) << run.err;
    EXPECT_EQ(run.out, output);
  }
}

TEST_F(CliCudaProgram, APrintThatNothingWaitsForIsLostAndNoted) {
  const Outcome run = simulate("all.cu", "lost_print");
  EXPECT_EQ(run.out, "");
  EXPECT_THAT(run.err, HasSubstr("printf never appeared"));
}

TEST_F(CliCudaProgram, WhatIsNotSimulatedIsNamed) {
  const auto expect_named = [](const Outcome& run, const std::string& words) {
    EXPECT_EQ(run.code, 3) << run.err;
    EXPECT_THAT(run.err, HasSubstr(words));
  };
  expect_named(simulate("all.cu", "not_simulated"), "cudaIpcGetMemHandle is not simulated");
  expect_named(simulate_built("-gencode arch=compute_80,code=sm_80"), "no PTX");
}

}  // namespace
}  // namespace lanewise::test
