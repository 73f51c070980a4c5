// Users' pairs and --portability from the command line, on lavapipe at 8 lanes.

#include "tests/shell.hpp"

namespace lanewise::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

class CliPair : public Shell {
 protected:
  CliPair() {
    for (const char* stored : {"tests/pairs", "examples"}) {
      std::filesystem::copy(stored, folder.path(), std::filesystem::copy_options::recursive);
    }
  }

  // NAME.toml, with a shader whose main() is `body`, and which writes y[0] to y[63].
  void write_pair(const std::string& name, const std::string& body, const std::string& grid = "1") {
    write_text(folder / (name + ".comp"),
               "#version 450\n#extension GL_EXT_buffer_reference_uvec2 : require\n"
               "layout(local_size_x = 64) in;\nlayout(binding = 0) buffer Y { uint y[]; };\n"
               "layout(buffer_reference) buffer Word { uint word; };\n"
               "void main() { const uint i = gl_LocalInvocationID.x; " +
                   body + " }\n");
    write_text(folder / (name + ".toml"),
               fmt::format("buffers.y = {{ type = 'u32', count = 64, output = true }}\n[[pass]]\n"
                           "glsl.file = '{}.comp'\ngrid = [{}]\nblock = [64]\nargs = ['y']\n",
                           name, grid));
  }

  std::vector<Result> checked(const std::string& arguments, int code) {
    const Outcome run = lanewise("check --json r.json " + arguments);
    EXPECT_EQ(run.code, code) << run.out << run.err;
    return report("r.json").results;
  }
};

TEST_F(CliPair, NewWritesAPairThatPassesAndOverwritesNothing) {
  EXPECT_EQ(lanewise("new 'my pair é'").code, 0);
  const Result result = checked("'my pair é'", 0).at(0);
  EXPECT_EQ(result.name(), "my pair é/default");
  EXPECT_EQ(result.status, Status::one_sided);
  write_text(folder / "taken/square.cu", "mine");
  EXPECT_EQ(lanewise("new taken").code, 2);
  EXPECT_EQ(shell("ls taken; cat taken/*").out, "square.cu\nmine");
}

TEST_F(CliPair, NewDraftsAManifestFromSources) {
  EXPECT_EQ(
      lanewise("new draft --from-sources writes-past-end/twice.cu skips-last/twice.comp").code, 0);
  EXPECT_THAT(read_text(folder / "draft/pair.toml"),
              AllOf(HasSubstr(R"(kernel = "twice")"), HasSubstr(R"(args = ["x", "y", "u32:n"])")));
  EXPECT_EQ(checked("draft", 1).at(0).findings.at(0).index, 999);
}

TEST_F(CliPair, AFailureIsShrunkAndItsCommandReplaysIt) {
  ASSERT_EQ(
      shell("sed -i 's/i + 1 < n/i < min(n, 300)/' skips-last/twice.comp; mv skips-last \"it's\"")
          .code,
      0);
  const Result result = checked("\"it's\" --seed 5", 1).at(0);
  EXPECT_EQ(result.smallest, (Settings{{"n", 301}}));
  EXPECT_THAT(shell(result.replay).out,
              AllOf(HasSubstr("y[300] was never written (1 of 301"), HasSubstr("--seed 5\n")));
  ASSERT_EQ(shell("sed -i 's/n = 1000/n = { value = 1000, multiple_of = 50 }/' it*/pair.toml").code,
            0);
  EXPECT_EQ(checked("\"it's\"", 1).at(0).smallest, (Settings{{"n", 350}}));
}

TEST_F(CliPair, PortabilityIsAVerdictOfItsOwn) {
  const auto results = checked("block-sum assumes-32 --set n=999 --portability --junit j.xml", 1);
  EXPECT_EQ(results.at(0).portability->portable, true);
  EXPECT_THAT(results[0].portability->widths, ElementsAre(4, 8, 16, 32, 64, 128));
  EXPECT_THAT(results[0].portability->needs.features, Contains("subgroupArithmetic"));
  EXPECT_THAT(results[0].portability->not_covered, ElementsAre("fewer than 4 lanes"));
  EXPECT_EQ(results.at(1).status, Status::mismatch);
  EXPECT_EQ(results[1].portability->portable, false);
  EXPECT_EQ(results[1].portability->findings.at(0).kind, FindingKind::width_dependent);
  EXPECT_THAT(read_text(folder / "j.xml"), HasSubstr(R"(tests="4" failures="2")"));
}

TEST_F(CliPair, TheProfileSetsWhatIsOverTheLimit) {
  const std::string pairs =
      "softmax rms-norm argmax forms/buffers.toml ballot/random --portability --search 0";
  for (const Result& result : checked(pairs, 0))
    EXPECT_EQ(result.portability->portable, true) << result.what();
  const auto findings =
      checked("forms/buffers.toml --portability --profile core", 1).at(0).portability->findings;
  EXPECT_EQ(findings.at(0).kind, FindingKind::over_limit);
  EXPECT_THAT(findings[0].message, HasSubstr("StorageBuffers of 7, and the core profile has 4"));
}

TEST_F(CliPair, ABuiltInTuningFitsEveryWidth) {
  const Result result = checked("sort/keys --set n=1000 --portability", 0).at(0);
  EXPECT_THAT(result.portability->widths, ElementsAre(4, 8, 16, 32, 64, 128));
}

TEST_F(CliPair, ADispatchOverTheDevicesLimitIsSkippedAndOverTheProfiles) {
  write_pair("wide", "y[i] = i;", "70000");
  const Result result = checked("wide.toml --portability", 1).at(0);
  EXPECT_THAT(result.reason, HasSubstr("limit of 65535"));
  EXPECT_EQ(result.portability->findings.at(0).kind, FindingKind::over_limit);
}

TEST_F(CliPair, TheDriversLoopLimitIsNamed) {
  write_pair("long", "y[i] = 0; for (uint k = 0; k < 70000; ++k) atomicAdd(y[i], 1);");
  const Result result = checked("long.toml", 0).at(0);
  if (!report("r.json").system.devices.vulkan->loop_limit) GTEST_SKIP() << "this driver has none";
  EXPECT_THAT(texts_of(result.notes), Contains(HasSubstr("after 65535 iterations")));
}

TEST_F(CliPair, TheDriversLostStoresAreNamedWhereTheMemoryModelImpliesAFence) {
  write_pair("sum", "s[i] = i; barrier(); y[i] = 0; for (uint k = 0; k < 64; ++k) y[i] += s[k];");
  shell("sed -i '2a shared uint s[64];' sum.comp");
  const auto names_it = Contains(HasSubstr("can lose stores"));
  EXPECT_THAT(texts_of(checked("sum.toml", 0).at(0).notes), testing::Not(names_it));
  if (!report("r.json").system.devices.vulkan->loop_limit) GTEST_SKIP() << "this driver loses none";
  shell("sed -i '2a #pragma use_vulkan_memory_model' sum.comp");
  EXPECT_THAT(texts_of(checked("sum.toml", 0).at(0).notes), names_it);
}

TEST_F(CliPair, ABadSourceAHangAndACrashEachCostOneCase) {
  write_pair("broken", "y[i] = missing;");
  write_pair("endless", "y[i] = 0; while (y[i] != 1) atomicAdd(y[i], 2);", "65535, 65535");
  write_pair("wild", "Word(uvec2(16, i / 64)).word = i;");
  const auto results =
      checked("broken.toml endless.toml wild.toml block-sum --timeout 3 --no-simulate", 3);
  EXPECT_THAT(results.at(0).reason, HasSubstr("broken.comp:6: error"));
  EXPECT_THAT(results.at(1).reason, HasSubstr("timed out"));
  EXPECT_THAT(results.at(2).reason, HasSubstr("crashed"));
  EXPECT_EQ(results.at(3).status, Status::one_sided);
}

TEST_F(CliPair, AReferenceThatHangsIsNotLeftBehind) {
  write_text(
      folder / "forms/reference.py",
      fmt::format(
          "import os, time\nprint(os.getpid(), file=open('{}', 'w'), flush=True)\ntime.sleep(60)",
          folder / "pid"));
  EXPECT_EQ(shell("TMPDIR=$PWD lanewise check forms/reference.toml --run-reference --timeout 3 "
                  "--no-simulate")
                .code,
            3);
  EXPECT_EQ(shell("compgen -G 'lanewise-*'").out, "");
  // Killed, it is gone, or a zombie until init gets to it.
  EXPECT_EQ(shell("test -s pid && for _ in $(seq 100); do grep -qs 'State:.[RS]' /proc/$(cat "
                  "pid)/status || exit 0; sleep 0.1; done; exit 1")
                .code,
            0);
}

TEST_F(CliPair, FilesFromWindowsWorkAndAnEditedHeaderIsSeen) {
  ASSERT_EQ(
      shell(
          R"(sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' forms/{compiler-input.toml,staged.comp,include/*})")
          .code,
      0);
  EXPECT_EQ(checked("forms/compiler-input.toml --save out", 0).at(0).status, Status::unchecked);
  ASSERT_EQ(shell(R"(sed -i 's|output = true|&, expected = "../out/forms/default/vulkan/y.npy"|
                     s|fill = "iota"|file = "../out/forms/default/vulkan/x.npy"|' forms/compiler-input.toml)")
                .code,
            0);
  EXPECT_EQ(checked("forms/compiler-input.toml", 0).at(0).status, Status::one_sided);
  write_text(folder / "forms/include/offset.h", "#define OFFSET 8u\n");
  EXPECT_EQ(checked("forms/compiler-input.toml", 1).at(0).findings.at(0).kind,
            FindingKind::differs);
}

TEST_F(CliPair, BadUsageIsRefused) {
  for (const char* arguments :
       {"check block-sum --profile core", "check block-sum --portability --profile phone",
        "check block-sum --set m=1", "check block-sum --set n=x", "check ./forms",
        "check block-sum --junit block-sum/pair.toml", "new d --from-sources a.cu b.cu"}) {
    EXPECT_EQ(lanewise(arguments).code, 2) << arguments;
  }
}

TEST_F(CliPair, StoredResultsOfAPairStillOpen) {
  std::filesystem::copy("tests/data/results-pair-schema-1.json", folder / "r.json");
  const Result result = report("r.json").results.at(0);
  EXPECT_EQ(result.what(), "tests/pairs/assumes-32");
  EXPECT_EQ(result.findings.at(0).explanation->wrong, 79U);
  EXPECT_EQ(result.portability->findings.at(0).kind, FindingKind::width_dependent);
}

}  // namespace
}  // namespace lanewise::test
