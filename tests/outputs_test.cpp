// No output costs the user a file, and the files say what really happened.

#include <nlohmann/json.hpp>

#include "report/text/terminal.hpp"
#include "tests/starter_pair.hpp"

namespace lanewise::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

class CliOutputs : public StarterPair {
 protected:
  void expect_refused(const std::string& arguments, const std::string& file) {
    const std::string before = read_text(folder / file);
    const Outcome run = lanewise("check " + arguments);
    EXPECT_EQ(run.code, 2) << arguments;
    EXPECT_THAT(run.out + run.err, HasSubstr("would overwrite the input")) << arguments;
    EXPECT_EQ(read_text(folder / file), before) << arguments;
  }

  // Checks p and then a pair whose reference hangs, and sends `signal` once that has started.
  Outcome stop_in_reference(const std::string& signal) {
    write_text(folder / "hang", "echo $$ >" + folder / "pid" + "; exec sleep 60");
    return shell(
        R"(cp -r p slow; cp hang slow; sed -i '1a reference = ["bash", "hang"]' slow/pair.toml
      rm -f pid r.json; mkdir -p tmp; set -m
      TMPDIR=$PWD/tmp env --default-signal \
        lanewise check p slow --run-reference --json r.json --junit r.xml >&2 &
      for _ in $(seq 600); do [ -s pid ] && break; sleep 0.1; done
      set +m; kill -)" +
        signal + R"( $!; wait $!; echo code $?
      for _ in $(seq 100); do
        grep -qs 'State:.[RS]' /proc/$(cat pid)/status || ls tmp | grep -q . || exit 0; sleep 0.1
      done; exit 1)");
  }
};

TEST_F(CliOutputs, NoneReplacesAHeaderHoweverItIsNamedOrWhetherItCompiles) {
  edit("p/square.comp", "layout", "#include \"k.h\"\nlayout");
  edit("p/square.cu", "__global__", "#define NAME \"sub/j.h\"\n#include NAME\n__global__");
  for (const char* header :
       {"// fine\n", "// fine\n", "#error broken\n"}) {  // cold, cached, failing
    write_text(folder / "p/k.h", header);
    write_text(folder / "p/sub/j.h", header);
    expect_refused("p --json p/k.h", "p/k.h");
    expect_refused("p --junit p/sub/../sub/j.h", "p/sub/j.h");
    lanewise("check p");
  }
  expect_refused("p --set n=5 --json p/y.npy", "p/y.npy");
  edit("p/pair.toml", "format", "formt");
  expect_refused("p --json p/square.comp", "p/square.comp");
}

TEST_F(CliOutputs, AHeaderThatOnlyTheCompilerFindsCostsOneOutputAndNotTheOther) {
  write_text(folder / "p/k.h", "// fine\n");
  edit("p/square.comp", "layout", "/* hidden from a scan */ #include \"k.h\"\nlayout");
  for (const char* report : {"cold.xml", "cached.xml"}) {
    expect_refused(std::string("p --json p/k.h --junit ") + report, "p/k.h");
    EXPECT_THAT(read_text(folder / report), HasSubstr("one-sided"));
  }
}

TEST_F(CliOutputs, SaveRewritesAGoldenFileOnlyWithItsOwnBytes) {
  ASSERT_EQ(lanewise("check p --save out").code, 0);
  edit("p/pair.toml", "\"y.npy\"", "'../out/p/default/vulkan/y.npy'");
  EXPECT_EQ(lanewise("check p --save out").code, 0);
  edit("p/square.comp", "x[i] * x[i]", "x[i]");
  write_text(folder / "out/p/default/vulkan/x.npy", "of the old set");
  expect_refused("p --save out --json r.json --junit r.xml", "out/p/default/vulkan/y.npy");
  EXPECT_EQ(read_text(folder / "out/p/default/vulkan/x.npy"), "of the old set");
  EXPECT_EQ(report("r.json").results.at(0).status, Status::mismatch);
  EXPECT_THAT(read_text(folder / "r.xml"), HasSubstr(R"(failures="1" errors="1")"));
  EXPECT_EQ(shell("ls -A out").out, "p\n");
}

TEST_F(CliOutputs, SaveFollowsNoLink) {
  EXPECT_EQ(shell("echo mine >victim; mkdir -p out/p/default/vulkan theirs linked;"
                  "ln -s $PWD/victim out/p/default/vulkan/y.npy; ln -s ../theirs linked/p;"
                  "lanewise check p --save out")
                .code,
            0);
  EXPECT_EQ(lanewise("check p --save linked").code, 2);
  EXPECT_EQ(shell("cat victim; ls theirs; cmp p/y.npy out/p/default/vulkan/y.npy").out, "mine\n");
}

TEST_F(CliOutputs, ASaveThatFailsHalfWayLeavesTheOldSet) {
  edit("p/pair.toml", "type = \"u32\"\ncount = \"n\"\noutput",
       "type = 'u32'\ncount = '2000 * n'\nfill = 0\noutput");
  edit("p/pair.toml", "expected", "# expected");
  ASSERT_EQ(shell("lanewise check p --set n=2 --save out && cp -r out old").code, 0);
  // x fits the limit on a file's size, and y does not.
  const Result result = checked("p --save out", 3, "trap '' XFSZ; ulimit -f 4000;");
  EXPECT_THAT(result.save_error, HasSubstr("out/p/default/vulkan/y.npy"));
  EXPECT_EQ(result.status, Status::unchecked);
  EXPECT_EQ(shell("diff -r old out").code, 0);
}

TEST_F(CliOutputs, StandardOutputIsWrittenToAndMayFail) {
  EXPECT_THAT(lanewise("check p --junit -").out, StartsWith("<?xml"));
  EXPECT_THAT(shell("echo kept >log; lanewise check p --junit /dev/stdout >>log; cat log").out,
              AllOf(StartsWith("kept\n"), HasSubstr("1 case: 1 one-sided\n<?xml")));
  EXPECT_EQ(checked("p >/dev/full", 3).status, Status::one_sided);
  EXPECT_EQ(lanewise("check p --json /dev/full --junit r.xml").code, 3);
  EXPECT_THAT(read_text(folder / "r.xml"), HasSubstr("one-sided"));
}

TEST_F(CliOutputs, APairThatCannotBeReadCostsOnlyItsOwnCase) {
  ASSERT_EQ(shell("cp -r p typo; cp -r p zero; mkdir empty").code, 0);
  edit("typo/pair.toml", "[params]", "[parms]");
  edit("zero/pair.toml", "n = 1000", "n = [1000, '1 / 0']");
  EXPECT_EQ(checked("typo p zero empty --junit r.xml", 2).status, Status::one_sided);
  EXPECT_THAT(read_text(folder / "r.xml"),
              AllOf(HasSubstr(R"(tests="4" failures="0" errors="3")"), HasSubstr("'params'"),
                    HasSubstr("divides by zero"), HasSubstr("empty/pair.toml")));
  EXPECT_EQ(checked("typo --set n=5", 2).name(), "typo/default");
}

TEST_F(CliOutputs, ARunThatWasCutShortSaysSoAndLeavesNothingBehind) {
  ASSERT_EQ(lanewise("check p --json whole.json").code, 0);
  EXPECT_FALSE(json("whole.json").contains("interrupted"));
  for (const auto& [signal, code] : {std::pair("INT", "130"), {"TERM", "143"}, {"HUP", "129"}}) {
    const Outcome run = stop_in_reference(signal);
    EXPECT_EQ(run.code, 0) << signal;
    EXPECT_THAT(run.out, HasSubstr(code));
    EXPECT_EQ(json("r.json").at("interrupted"), true);
    EXPECT_THAT(read_text(folder / "r.xml"), HasSubstr(R"(tests="2" failures="0" errors="1")"));
    EXPECT_EQ(lanewise("compare whole.json r.json").code, 1);
    EXPECT_THAT(shell("lanewise report r.json -o r.md; cat r.md").out, HasSubstr("interrupted"));
    shell("rm -r slow");
  }
}

TEST_F(CliOutputs, AReferenceDiesWithAParentThatIsKilled) {
  EXPECT_EQ(stop_in_reference("KILL").code, 0);
}

TEST_F(CliOutputs, AFullCacheFolderCostsOnlyTheCache) {
  const Outcome run = shell(R"(mkdir small; unshare -rm bash -c '
    mount -t tmpfs -o size=64k tmpfs small || exit; cat /dev/zero >small/fill; echo full
    XDG_CACHE_HOME=$PWD/small lanewise check p')");
  if (!run.out.starts_with("full")) GTEST_SKIP() << "no small disk can be made here: " << run.err;
  EXPECT_EQ(run.code, 0) << run.out;
}

TEST(Terminal, MasksWhatCouldMoveTheCursorOrReorderTheLine) {
  const std::string reorders{'\xe2', '\x80', '\xae'};  // U+202E
  const std::string isolates{'\xe2', '\x81', '\xa6'};  // U+2066
  EXPECT_EQ(Style{}.paint(Tone::plain, "\x1b[\xc2\x9b[\x9b[" + reorders + isolates + " é€שׁ\t"),
            "?[?[?[?? é€שׁ\t");
}

}  // namespace
}  // namespace lanewise::test
