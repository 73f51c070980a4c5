// `lanewise simulate`, and the Vulkan driver behind it.

#include <csignal>
#include <nlohmann/json.hpp>

#include "common/text.hpp"
#include "tests/shell.hpp"

namespace lanewise::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class CliSimulate : public Shell {
 protected:
  // `scenarios` are those of tests/programs/vulkan/scenarios.cpp, after "faulty" or "fixed".
  Outcome simulate(const std::string& flags, const std::string& scenarios) {
    return lanewise(fmt::format("simulate --json r.json {} {} {}", flags, kScenarios, scenarios));
  }
  Result only_result() { return report("r.json").results.at(0); }

  static constexpr const char* kScenarios =
      "\"$(dirname \"$(command -v lanewise)\")\"/tests/vulkan_scenarios";
};

struct VulkanFault {
  const char* scenario;
  FindingKind kind;
  const char* words;
  const char* file;  // whose line 5 is named
};

constexpr std::array<VulkanFault, 24> kVulkanFaults{
    {{"no_barrier", FindingKind::race, "`reverse` (launch 2) reads what `square` (launch 1) wrote",
      "square.comp"},
     {"wrong_masks", FindingKind::race, "SHADER_WRITE to COMPUTE_SHADER and SHADER_READ",
      "reverse.comp"},
     {"half_a_barrier", FindingKind::race, "at byte 512 ", "reverse.comp"},
     {"early_event", FindingKind::race, "no pipeline barrier", "reverse.comp"},
     {"two_queues", FindingKind::race, "no semaphore between their queues", "reverse.comp"},
     {"overwrites_an_input", FindingKind::race, "vkCmdFillBuffer overwrites", "square.comp"},
     {"overlapping_parts", FindingKind::race, "at byte 508 ", "part.comp"},
     {"indirect_counts", FindingKind::race, "INDIRECT_COMMAND_READ", nullptr},
     {"read_before_fence", FindingKind::race, "the host reads", "square.comp"},
     {"write_after_signal", FindingKind::race, "the host overwrites", "square.comp"},
     {"short_range", FindingKind::out_of_bounds, "`square` (launch 1)", "square.comp"},
     {"stray_address", FindingKind::out_of_bounds, "allocation 2", "square.comp"},
     {"early_timestamps", FindingKind::race, "vkCmdCopyQueryPoolResults overwrites", "square.comp"},
     {"long_offset", FindingKind::invalid_call, "a dynamic offset of 768", nullptr},
     {"short_push_range", FindingKind::invalid_call, "byte 4 of the push constants", "line.comp"},
     {"no_descriptor", FindingKind::invalid_call, "`x` (set 0, binding 0)", "square.comp"},
     {"wrong_layout", FindingKind::invalid_call, "image 1 in GENERAL, and its descriptor says",
      "sample.comp"},
     {"wrong_format", FindingKind::undefined, "for rgba8, and it is rgba16f", "number.comp"},
     {"discards", FindingKind::uninitialized, "UNDEFINED", "sample.comp"},
     {"early_transition", FindingKind::race, "transition", "number.comp"},
     {"early_blit", FindingKind::race, "vkCmdBlitImage reads", nullptr},
     {"gap_in_an_array", FindingKind::invalid_call, "one of its descriptors", "pick.comp"},
     {"overlapping_bases", FindingKind::race, "at byte 256 ", "square.comp"},
     {"short_upload", FindingKind::uninitialized, "reaches the host, at byte 1022 ",
      "square.comp"}}};

TEST_F(CliSimulate, EachVulkanFaultIsFoundWithItsLine) {
  for (const VulkanFault& fault : kVulkanFaults) {
    const Outcome outcome = simulate("", fmt::format("faulty {}", fault.scenario));
    SCOPED_TRACE(fault.scenario + ("\n" + outcome.err));
    EXPECT_EQ(outcome.code, 1);
    const std::vector<Finding> findings = only_result().findings;
    ASSERT_THAT(findings, Not(IsEmpty()));
    EXPECT_EQ(findings[0].kind, fault.kind);
    EXPECT_THAT(findings[0].message, HasSubstr(fault.words));
    const auto is_the_line = [&](const Location& at) {
      return at.file == fault.file && at.line == 5;
    };
    EXPECT_TRUE(fault.file == nullptr || std::ranges::any_of(findings[0].locations, is_the_line));
  }
}

TEST_F(CliSimulate, TheirCuresPassUnderTheValidationLayerAndTheStrictProfile) {
  std::string scenarios = "fixed";
  std::string sums;
  for (const VulkanFault& fault : kVulkanFaults) {
    scenarios += fmt::format(" {}", fault.scenario);
    sums += "5559680\n";
  }
  const Outcome outcome = simulate("--validate --profile core", scenarios);
  EXPECT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_EQ(outcome.out, sums);
  EXPECT_EQ(only_result().program->launches, 38U);
}

TEST_F(CliSimulate, TheLayersErrorsAreFindings) {
  const Outcome outcome = simulate("--validate", "faulty long_offset");
  EXPECT_THAT(outcome.err, HasSubstr("invalid-call: VUID-vkCmdBindDescriptorSets"));
  EXPECT_THAT(outcome.out, Not(HasSubstr("VUID")));
}

TEST_F(CliSimulate, AMissingBarrierToTheHostIsANoteUnlessTheProfileIsCore) {
  EXPECT_EQ(simulate("", "faulty no_host_barrier").code, 0);
  EXPECT_EQ(only_result().notes.at(0).kind, NoteKind::host_read);
  EXPECT_EQ(simulate("--profile core", "faulty no_host_barrier").code, 1);
  EXPECT_THAT(only_result().findings.at(0).message, HasSubstr("HOST_READ"));
  EXPECT_EQ(simulate("", "fixed no_host_barrier").code, 0);
  EXPECT_THAT(only_result().notes, IsEmpty());
}

TEST_F(CliSimulate, AFailureAtSomeWidthsIsWidthDependent) {
  const Outcome outcome = simulate("--lanes 16,32", "faulty assumes_32");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.err,
              HasSubstr("width-dependent: vulkan_scenarios fails at 16 lanes, and passes at 32"));
  EXPECT_EQ(only_result().program->exit_code, 1);
  EXPECT_EQ(simulate("--lanes 16,64", "fixed assumes_32").code, 0);
  EXPECT_THAT(simulate("--vendor amd", "fixed assumes_32").err, HasSubstr("at 64 lanes"));
}

TEST_F(CliSimulate, AFaultIsToldOnceForAllLaunchesAndProcesses) {
  const Outcome outcome = lanewise(fmt::format(
      "simulate --json r.json sh -c '\"$0\" faulty no_barrier no_barrier & \"$0\" faulty "
      "no_barrier; wait' {}",
      kScenarios));
  EXPECT_THAT(outcome.err, HasSubstr("2 kernels, 6 launches, 1 finding"));
  EXPECT_EQ(only_result().findings.at(0).count, 3U);
}

TEST_F(CliSimulate, OnlyFirstAndBaselineNarrowWhatFails) {
  EXPECT_EQ(simulate("--only 'sq*'", "faulty no_barrier").code, 0);
  EXPECT_EQ(simulate("--only misspelt", "faulty no_barrier").code, 3);
  EXPECT_THAT(simulate("--first 1", "faulty no_barrier no_barrier").err,
              AllOf(HasSubstr("watched 2 of 4 launches"), HasSubstr("1 finding")));
  shell("cp r.json known.json");
  EXPECT_EQ(simulate("--baseline known.json", "faulty no_barrier").code, 0);
  EXPECT_EQ(simulate("--baseline known.json", "faulty no_barrier read_before_fence").code, 1);
}

TEST_F(CliSimulate, ACrashOrAHangKeepsTheFindings) {
  EXPECT_EQ(simulate("--junit r.xml", "faulty no_barrier crashes").code, 1);
  EXPECT_EQ(only_result().findings.size(), 1U);
  EXPECT_EQ(only_result().program->exit_code, 128 + SIGSEGV);
  EXPECT_EQ(simulate("--junit r.xml", "fixed no_barrier crashes").code, 1);
  EXPECT_THAT(read_text(folder / "r.xml"), HasSubstr("errors=\"1\""));
  EXPECT_EQ(simulate("--timeout 0.5", "fixed hangs").code, 3);
  EXPECT_EQ(only_result().gaps.at(0).kind, GapKind::timed_out);
}

TEST_F(CliSimulate, NoProcessOrFileOutlastsARun) {
  for (const char* signal : {"TERM", "KILL"}) {
    const Outcome outcome = shell(fmt::format(R"(
      rm -rf t child; mkdir t; mkfifo child
      TMPDIR=$PWD/t lanewise simulate sh -c 'setsid sleep 99 >child & wait' &
      exec 3<child; kill -{} $!; wait; timeout 20 cat <&3 || echo alive
      for _ in $(seq 200); do [[ -z $(ls t) ]] && break; sleep 0.1; done; ls t)",
                                              signal));
    EXPECT_EQ(outcome.out, "") << signal;
  }
}

TEST_F(CliSimulate, WhatWasNotExaminedExits3AndBadInput2) {
  const Outcome drawn = simulate("", "fixed no_barrier draws");
  EXPECT_EQ(drawn.code, 3);
  EXPECT_THAT(drawn.err, HasSubstr("vkCmdDraw is not simulated"));
  const Outcome idle = lanewise("simulate echo --json --lanes");
  EXPECT_EQ(idle.code, 3);
  EXPECT_EQ(idle.out, "--json --lanes\n");
  EXPECT_EQ(lanewise("simulate false").code, 1);
  for (const char* bad : {"", "./absent", "--vendor x true", "--first 0 true", "-D X true",
                          "--json r.json cat r.json", "--capture . true"}) {
    EXPECT_EQ(lanewise(fmt::format("simulate {}", bad)).code, 2) << bad;
  }
}

TEST_F(CliSimulate, CapturedLaunchesArePairsThatPass) {
  const Outcome outcome =
      simulate("--capture c", "fixed no_barrier short_push_range overlapping_parts compacts");
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_EQ(shell("ls c").out, "compact\nline\npart\nreverse\nsquare\n");
  EXPECT_THAT(read_text(folder / "c/compact/pair.toml"), HasSubstr("permutation"));
  const Outcome checked = lanewise("check --device sim --strict c/*");
  EXPECT_EQ(checked.code, 0) << checked.out << checked.err;
  write_text(folder / "port.cu",
             "__global__ void line(void*, unsigned* y, unsigned a, unsigned b) {\n"
             "  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;\n"
             "  y[i] = a * i * i + b;\n}\n");
  EXPECT_EQ(lanewise("new c/line --from-sources port.cu").code, 0);
  EXPECT_EQ(lanewise("new c/line --from-sources port.cu").code, 2);
  EXPECT_THAT(read_text(folder / "c/line/pair.toml"), HasSubstr("[pass.cuda]"));
  shell("cp c/reverse/y.expected.npy c/square");
  EXPECT_EQ(lanewise("check --device sim c/square").code, 1);
}

TEST_F(CliSimulate, ACapturedImageIsOneInItsPairWhichRunsAtAnyWidth) {
  const Outcome outcome = simulate("--capture c", "fixed wrong_layout");
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_THAT(shell("cat c/*/pair.toml").out, HasSubstr("image = { format = "));
  const Outcome checked = lanewise("check --strict c/*");
  EXPECT_EQ(checked.code, 0) << checked.out << checked.err;
  EXPECT_THAT(checked.out, testing::Not(HasSubstr("skipped")));
}

}  // namespace
}  // namespace lanewise::test
