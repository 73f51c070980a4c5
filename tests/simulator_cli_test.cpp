// The simulator as a user with no GPU meets it.

#include <nlohmann/json.hpp>

#include "tests/starter_pair.hpp"

namespace lanewise::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

using CliSimulator = KernelPair;

TEST_F(CliSimulator, TheKernelIsTheReferenceThatAPairLacks) {
  write_pair("y[i] = 3 * i;", "y[i] = i + 2 * i;");
  const Result agreed = checked("s --strict", 0);
  EXPECT_EQ(agreed.status, Status::unchecked);
  EXPECT_EQ(agreed.simulated.value().status, Status::identical);
  checked("s --require-gpu", 3);

  write_pair("y[i] = 3 * i;", "y[i] = 2 * i;");
  const Result wrong = checked("s --portability --junit r.xml", 1);
  EXPECT_EQ(wrong.status, Status::unchecked);
  EXPECT_EQ(wrong.simulated.value().status, Status::mismatch);
  EXPECT_EQ(wrong.portability.value().portable, false);
  EXPECT_THAT(read_text(folder / "r.xml"), AllOf(HasSubstr("<failure"), HasSubstr("simulated")));
  for (const char* flag : {"--no-simulate", "--api vulkan"}) {
    checked(std::string("s ") + flag, 0);
    checked(std::string("s --strict ") + flag, 3);
  }
}

TEST_F(CliSimulator, WhatAGpuApproximatesIsUndecided) {
  write_pair("y[i] = __sinf(i / 64.0f);", "y[i] = sin(i / 64.0);", "f32");
  EXPECT_EQ(checked("s", 3).simulated.value().status, Status::undecided);
  EXPECT_EQ(checked("s --device sim", 3).status, Status::undecided);
  write_pair("y[i] = __sinf(i / 64.0f);", "y[i] = cos(i / 64.0);", "f32");
  EXPECT_EQ(checked("s", 1).simulated.value().status, Status::mismatch);
  EXPECT_EQ(checked("pitfall-compensation/naive", 0).simulated.value().status, Status::undecided);
}

TEST_F(CliSimulator, ItsResultsSaySoAndHaveNoTimes) {
  const Outcome run = lanewise("run p --device sim --json r.json");
  EXPECT_THAT(run.out, HasSubstr("1 identical (simulated)"));
  EXPECT_EQ(json("r.json")["system"]["simulated"], true);
  EXPECT_EQ(report("r.json").results.at(0).median_us(Api::cuda), std::nullopt);
  EXPECT_EQ(lanewise("check p --device sim --require-gpu").code, 3);
}

TEST_F(CliSimulator, LanesChooseTheShadersWidths) {
  write_pair("y[i] = __reduce_add_sync(~0u, 1u);", "y[i] = subgroupAdd(1u);");
  EXPECT_EQ(checked("s --device sim", 0).status, Status::identical);
  const Result wide = checked("s --device sim --lanes 32,64", 1);
  EXPECT_EQ(wide.findings.at(0).kind, FindingKind::width_dependent);
  EXPECT_EQ(shell(wide.replay).code, 1) << wide.replay;
  EXPECT_THAT(checked("p --portability", 0).portability.value().widths,
              ElementsAre(4, 8, 16, 32, 64, 128));
  for (const char* wrong : {"--lanes 32", "--device sim --lanes 48", "--device sim --lanes 256"})
    EXPECT_EQ(lanewise(std::string("check s ") + wrong).code, 2) << wrong;
}

TEST_F(CliSimulator, TraceShowsTheLanesOfEachLineAndWhatTheyStored) {
  const std::string body = "y[i] = 0;\nif (i % 4 == 1)\n  y[i] = 7;";
  write_pair(body, body);
  for (const char* api : {"cuda", "vulkan"}) {
    const Outcome traced = lanewise(fmt::format("trace s --warp 1 --api {}", api));
    EXPECT_THAT(traced.out, AllOf(ContainsRegex("(\\.#\\.\\.){8} +y\\[i\\] = 7"),
                                  HasSubstr("y[33]"), Not(HasSubstr("y[1] "))))
        << api;
  }
  EXPECT_EQ(lanewise("trace s --warp 2").code, 2);
}

TEST_F(CliSimulator, TraceFitsAScreenWithBothBranchesValuesAndMasks) {
  const std::string text = lanewise("trace divergence/paths --set paths=2").out;
  EXPECT_LE(std::ranges::count(text, '\n'), 50);
  for (const std::string& side :
       {text.substr(0, text.find("Vulkan")), text.substr(text.find("Vulkan"))}) {
    EXPECT_THAT(side,
                AllOf(ContainsRegex("  (\\.#){16}  switch"), ContainsRegex("  (#\\.){16}  switch"),
                      HasSubstr("path = 0 1 0 1"), HasSubstr("takers[0]=0x55555555")));
  }
}

TEST_F(CliSimulator, AFoldedLoopKeepsARoundThatTakesANewBranch) {
  const std::string body =
      "int sum = -1;\nfor (int k = 0; k < 3000; ++k) {\nif (k == 1500)\nsum -= 6;\n}\ny[i] = sum;";
  write_pair(body, body);
  for (const char* api : {"cuda", "vulkan"}) {
    EXPECT_THAT(
        lanewise(fmt::format("trace s --api {}", api)).out,
        AllOf(HasSubstr(" to 1500 of the loop"), HasSubstr("sum = -7"), HasSubstr("y[31]=")))
        << api;
  }
}

TEST_F(CliSimulator, BothLanguagesPrint) {
  write_pair(R"(y[i] = i; if (i == 40) printf("kernel %u\n", i);)",
             R"(y[i] = i; if (i == 41) debugPrintfEXT("shader %u", i);)");
  EXPECT_THAT(lanewise("check s --device sim").out,
              AllOf(ContainsRegex("thread 40.*kernel 40"), ContainsRegex("thread 41.*shader 41")));
}

// These are Nsight Compute's counts on an H100 or an H200.
TEST_F(CliSimulator, DetailsCountSectorsAndBankConflicts) {
  const auto counted = [&](const std::string& what, u64 LineCounts::*count) {
    const Result result = checked(what + " --set n=65536 --device sim --details", 0);
    u64 sum = 0;
    for (const LineCounts& line : result.sides.cuda.value().recording.lines) sum += line.*count;
    return sum;
  };
  EXPECT_EQ(counted("coalescing/stride --set stride=1", &LineCounts::sectors), 16384U);
  EXPECT_EQ(counted("coalescing/stride --set stride=16", &LineCounts::sectors), 73728U);
  EXPECT_EQ(counted("coalescing/misaligned --set offset=1", &LineCounts::sectors), 18432U);
  EXPECT_EQ(counted("bank-conflicts/ways --set ways=4", &LineCounts::bank_conflicts), 6291456U);
  EXPECT_EQ(counted("bank-conflicts/padded", &LineCounts::bank_conflicts), 0U);

  // Elements of 8 bytes, all in the same two banks: 30 in each warp, or 15 if neighbours share one.
  for (const auto& [element, conflicts] : {std::pair{"i % 32", 60U}, {"i % 32 / 2", 30U}}) {
    write_pair(fmt::format("__shared__ double s[512]; for (int k = 0; k < 8; ++k) s[k * 64 + i] = "
                           "0; __syncthreads();\n"
                           "y[i] = s[{} * 16];",
                           element),
               "y[i] = 0;");
    edit("s/pair.toml", "[buffers]", "params.n = 1\n[buffers]");
    EXPECT_EQ(counted("s", &LineCounts::bank_conflicts), conflicts) << element;
  }
}

}  // namespace
}  // namespace lanewise::test
