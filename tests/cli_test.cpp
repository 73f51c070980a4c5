// The commands, their exit codes and their files, on lavapipe at 8 lanes.

#include <nlohmann/json.hpp>

#include "common/io/array_file.hpp"
#include "common/io/npy.hpp"
#include "common/io/png.hpp"
#include "tests/shell.hpp"

namespace lanewise::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

using Cli = Shell;

TEST_F(Cli, RunSaysThatCudaDidNotRunAndWritesTheFixedFields) {
  const Outcome run = lanewise("run scale --json r.json");
  EXPECT_EQ(run.code, 0) << run.err;
  EXPECT_THAT(run.out, AllOf(HasSubstr("CUDA did not run: "), HasSubstr("CPU driver"),
                             HasSubstr("excess_threads 16064")));
  EXPECT_THAT(run.out + run.err, Not(HasSubstr("\x1b")));

  const Json all = json("r.json");
  EXPECT_EQ(all.at("schema"), 1);
  const Json& system = all.at("system");
  EXPECT_TRUE(system.at("cuda").is_null());
  EXPECT_EQ(system.at("vulkan").at("subgroup_size"), 8);
  for (const char* name : {"device", "uuid", "driver"}) EXPECT_NE(system.at("vulkan").at(name), "");
  for (const char* name : {"version", "commit"}) EXPECT_NE(system.at(name), "");
  EXPECT_GT(system.at("self_ratio").at("vulkan"), 0);
  const Json& result = all.at("results").at(0);
  EXPECT_EQ(result.at("exercise"), "scale");
  EXPECT_EQ(result.at("status"), "one-sided");
  EXPECT_EQ(result.at("params").dump(), R"({"n":1000})");
  EXPECT_EQ(result.at("facts").dump(), R"({"grid":[63,63],"excess_threads":16064})");
  EXPECT_GT(result.at("vulkan").at("median_us"), 0);
  for (const char* name : {"cuda", "ratio", "baseline"}) EXPECT_TRUE(result.at(name).is_null());
  EXPECT_EQ(result.at("findings"), Json::array());
}

TEST_F(Cli, CheckAddsEdgeSizesUnlessAParamIsSet) {
  EXPECT_THAT(lanewise("check vector-add/plain --validate --json r.json").out,
              HasSubstr("9 of 9 pass"));
  EXPECT_EQ(report("r.json").results.size(), 10U);
  EXPECT_FALSE(report("r.json").results[0].median_us(Api::vulkan));
  EXPECT_EQ(lanewise("check --set n=5,2^4 'vector-*' --seed 7 --json - >r.json").code, 0);
  EXPECT_EQ(report("r.json").results.size(), 4U);
  EXPECT_EQ(report("r.json").system.seed, 7U);
}

TEST_F(Cli, InvertsAPhotoAndKeepsItsAlpha) {
  const auto bytes = ElementType::of<u8>();
  write_png(folder / "my photo.png",
            {bytes, {1, 2, 4}, data_of<u8>({0, 10, 255, 7, 1, 2, 3, 255})});
  EXPECT_EQ(lanewise("run invert --input 'image=my photo.png' --save out").code, 0);
  for (const char* file :
       {"out/invert/plain/vulkan/image.png", "out/invert/ballot/vulkan/image.npy"}) {
    const Array saved = load_array(folder / file, bytes);
    EXPECT_THAT(saved.shape, ElementsAre(1, 2, 4));
    EXPECT_THAT(values_of<u8>(saved.data), ElementsAre(255, 245, 0, 7, 254, 253, 252, 255));
  }
}

TEST_F(Cli, ReducesAUsersArray) {
  write_npy(folder / "data.npy", {ElementType::of<i64>(), {3}, data_of<i64>({4294967295, 2, 40})});
  EXPECT_EQ(lanewise("check reduce/u32 --input x=data.npy --save out --json r.json").code, 0);
  ASSERT_EQ(report("r.json").results.size(), 1U);
  EXPECT_EQ(fact_text(report("r.json").results[0], "sum"), "41");
  EXPECT_THAT(values_of<u32>(load_array(folder / "out/reduce/u32/vulkan/y.npy", {}).data),
              ElementsAre(41));
}

TEST_F(Cli, ANanInAUsersArrayIsDeclaredAndNoMismatch) {
  write_npy(folder / "data.npy",
            {ElementType::of<float>(), {3}, data_of<float>({1, HUGE_VALF, -HUGE_VALF})});
  EXPECT_THAT(lanewise("check reduce/f32 --input x=data.npy --json r.json").out,
              HasSubstr("IEEE 754"));
  EXPECT_EQ(report("r.json").results[0].status, Status::one_sided);
}

TEST_F(Cli, TheVulkanSuspectsAreRecordedAndDetailsShown) {
  const Outcome run = lanewise(
      "check scale --set n=40 --robust-buffers --host-visible --details --validate --json r.json");
  EXPECT_EQ(run.code, 0) << run.out;
  EXPECT_THAT(run.out, AllOf(HasSubstr("robust buffer access is on"), HasSubstr("host-visible"),
                             HasSubstr("registers")));
  EXPECT_TRUE(report("r.json").system.robust_buffers);
  EXPECT_TRUE(report("r.json").system.host_visible);
}

// NVIDIA's driver compiles its bounds checks in unless it is asked not to.
using DeviceCli = Shell;
TEST_F(DeviceCli, OnlyRobustBuffersHaveBoundsChecks) {
  LANEWISE_REQUIRE_SIDE(Api::cuda);
  const auto code_bytes = [&](const std::string& flag) {
    EXPECT_EQ(lanewise("check compact --set n=40 --json r.json " + flag).code, 0);
    return json("r.json")["results"][0]["vulkan"]["kernels"].back()["code_bytes"].get<int>();
  };
  EXPECT_LT(code_bytes(""), code_bytes("--robust-buffers"));
}

// The batch has a case that cannot be compiled here, which must still be reported as its own.
TEST_F(Cli, CasesThatAreCompiledAheadKeepTheirOwnVerdicts) {
  const Outcome run =
      shell("XDG_CACHE_HOME=$PWD/cache lanewise check op-match-any op-shuffle --json r.json");
  EXPECT_EQ(run.code, 0) << run.out;
  const std::vector<Result> results = report("r.json").results;
  EXPECT_EQ(results.size(), 30U);
  for (const Result& result : results) {
    EXPECT_EQ(result.status, result.variant == "partition" ? Status::skipped : Status::one_sided)
        << explain(result);
  }
}

TEST_F(Cli, ListAndDevicesHaveJson) {
  EXPECT_THAT(lanewise("list --json l.json").out, HasSubstr("divergence/paths"));
  EXPECT_EQ(json("l.json").at("exercises").at(0).at("variants").at(0).at("name"), "plain");
  EXPECT_THAT(lanewise("devices --json d.json").out,
              AllOf(HasSubstr("8 lanes"), HasSubstr("CUDA is missing")));
  const std::string uuid = json("d.json").at("devices").at(0).at("vulkan").at("uuid");
  EXPECT_EQ(lanewise("check overhead/empty --device " + uuid).code, 0);
}

// A quick case, one that keeps one core busy for long, and another quick one.
constexpr const char* kSlowInTheMiddle =
    "LP_NUM_THREADS=1 lanewise check overhead/empty partial-warp overhead/chain --set n=2^24 "
    "--set block=1024 --set steps=4096 --save out --json r.json";

// Sets $parent and $worker once the first of those cases is saved.
std::string mid_run() {
  return fmt::format(R"(
set -m
{} &
parent=$!
for _ in $(seq 600); do [ -e out/overhead/empty/vulkan/values.npy ] && break; sleep 0.1; done
sleep 1
read -r worker </proc/$parent/task/$parent/children
)",
                     kSlowInTheMiddle);
}

TEST_F(Cli, ATimeoutCostsOneCase) {
  EXPECT_EQ(shell(std::string(kSlowInTheMiddle) + " --timeout 4").code, 3);
  const auto results = report("r.json").results;
  EXPECT_THAT(results.at(1).reason, HasSubstr("timed out after 4 s"));
  EXPECT_EQ(results.at(2).status, Status::one_sided) << explain(results.at(2));
}

TEST_F(Cli, ACrashCostsOneCase) {
  EXPECT_EQ(shell(mid_run() + "kill -SEGV $worker; wait $parent").code, 3);
  const auto results = report("r.json").results;
  EXPECT_THAT(results.at(1).reason, HasSubstr("crashed"));
  EXPECT_EQ(results.at(2).status, Status::one_sided);
}

TEST_F(Cli, CtrlCKeepsFinishedResultsAndLeavesNoWorker) {
  const Outcome run = shell(
      mid_run() + "set +m; kill -INT $parent; wait $parent; echo code $?; [ ! -e /proc/$worker ]");
  EXPECT_EQ(run.code, 0);
  EXPECT_THAT(run.out, HasSubstr("code 130"));
  EXPECT_EQ(report("r.json").results.size(), 1U);
}

TEST_F(Cli, ATerminalGetsColourAndProgressUnlessNoColor) {
  const auto on_terminal = [&](const std::string& variables) {
    return shell("TERM=xterm " + variables +
                 " script -qec 'lanewise check overhead/empty' /dev/null")
        .out;
  };
  EXPECT_THAT(on_terminal("NO_COLOR="),
              AllOf(HasSubstr("[1/1] overhead/empty"), HasSubstr("\x1b[32m")));
  EXPECT_THAT(on_terminal("NO_COLOR=1"), AllOf(HasSubstr("one-sided"), Not(HasSubstr("\x1b[0m"))));
}

struct Refusal {
  std::string command;
  int code;
  std::string message;
};

void PrintTo(const Refusal& refusal, std::ostream* out) { *out << refusal.command; }

class CliRefusal : public Shell, public testing::WithParamInterface<Refusal> {};

TEST_P(CliRefusal, HasItsCodeAndOneMessage) {
  write_npy(folder / "flat.npy", {{}, {3}, data_of<u32>({1, 2, 3})});
  const Outcome run = shell(GetParam().command);
  EXPECT_EQ(run.code, GetParam().code);
  const std::string all = run.out + run.err;
  EXPECT_THAT(all, HasSubstr(GetParam().message));
  EXPECT_EQ(all.find(GetParam().message), all.rfind(GetParam().message));
}

INSTANTIATE_TEST_SUITE_P(
    Each, CliRefusal,
    testing::ValuesIn(std::vector<Refusal>{
        {"lanewise", 2, "--help"},
        {"lanewise rnu", 2, "did you mean 'run'"},
        {"lanewise run --bogus", 2, "--bogus"},
        {"lanewise run redcue", 2, "did you mean 'reduce'"},
        {"lanewise run reduce/u33", 2, "did you mean 'reduce/u32'"},
        {"lanewise run reduce --set blok=256", 2, "did you mean 'block'"},
        {"lanewise run reduce --set n", 2, "NAME=VALUE"},
        {"lanewise run reduce --set n=-5", 2, "from 0 to"},
        {"lanewise run reduce --set n=99999999999999999999", 2, "from 0 to"},
        {"lanewise run reduce --set n=1,", 2, "cannot be ''"},
        {"lanewise run reduce --set n=1 --set n=2", 2, "set twice"},
        {"lanewise run reduce --set distribution=odd", 2, "one of uniform"},
        {"lanewise run reduce --set n=1,2 --save out", 2, "swept"},
        {"lanewise run reduce --seed -1", 2, "--seed cannot"},
        {"lanewise run reduce --timeout nan", 2, "--timeout cannot"},
        {"lanewise run reduce --api metal", 2, "cuda, vulkan or both"},
        {"lanewise run reduce --device 9", 2, "no device '9'"},
        {"lanewise run reduce --input x=absent.npy", 2, "absent.npy"},
        {"lanewise run reduce --input z=flat.npy", 2, "input buffer 'z'"},
        {"lanewise run reduce --input x=flat.npy --set n=4", 2, "sizes follow the file"},
        {"lanewise run reduce --input x=flat.npy --json flat.npy", 2, "overwrite the input"},
        {"lanewise run reduce --input x=flat.npy --json absent/../flat.npy", 2,
         "overwrite the input"},
        {"lanewise run reduce --input x=flat.npy --junit absent/../flat.npy", 2,
         "overwrite the input"},
        {"lanewise run reduce --json out --junit ./out", 2, "name the same file"},
        {"head -c 130 flat.npy >cut.npy; lanewise run reduce --input x=cut.npy", 2, "damaged"},
        {"lanewise run invert --input image=flat.npy", 2, "1-dimensional"},
        {"lanewise run reduce --json flat.npy/r.json", 2, "not a folder"},
        {"lanewise run reduce --save flat.npy", 2, "not a folder"},
        {"lanewise worker", 2, "starts its worker itself"},
        {"lanewise run reduce --require-gpu", 3, "--require-gpu"},
        {"lanewise run reduce --api cuda", 3, "CUDA: "},
        {"lanewise check reduce/u32 --set n=2^30", 3, "134217728"},
        {"lanewise check add-constant/one-thread --set n=70000", 3, "limit of 65535"},
        {"lanewise list >/dev/full", 3, "standard output"},
        {"VK_DRIVER_FILES=/absent.json lanewise run", 3, "no Vulkan driver"},
        {"LP_NATIVE_VECTOR_WIDTH=1024 lanewise check scale", 3, "a ballot counts 16"},
    }));

}  // namespace
}  // namespace lanewise::test
