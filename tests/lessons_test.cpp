// The pitfalls, and `explain` and `new --from` for every exercise.

#include <bit>
#include <cmath>
#include <cstring>
#include <map>

#include "cli/languages.hpp"
#include "common/data/random.hpp"
#include "common/run/plan_run.hpp"
#include "common/run/run_case.hpp"
#include "common/text.hpp"
#include "course/exercises/matrices.hpp"
#include "course/lessons/excerpt.hpp"
#include "course/lessons/lesson.hpp"
#include "course/selection/selection.hpp"
#include "report/text/side_by_side.hpp"
#include "tests/shell.hpp"

namespace lanewise::test {
namespace {

using testing::AllOf;
using testing::AnyOf;
using testing::HasSubstr;
using testing::Not;

using Expected = std::function<float(float a, float b)>;

// Whether the driver, where it is free to choose, gives `body` another `y[i]` than `expected`. The
// numbers `a` and `b` lie between 1 and 100, `state` starts as 0, and a block has 32 threads.
bool deviates(const std::string& body, const Expected& expected,
              const std::string& extensions = "") {
  constexpr u32 kThreads = 1024;
  std::vector<float> x(kThreads);
  std::vector<float> y(kThreads);
  for (u32 i = 0; i < kThreads; ++i) x[i] = RandomStream(1, "probe")[i].real(1, 100);
  for (u32 i = 0; i < kThreads; ++i) y[i] = expected(x[i], x[i ^ 1]);
  const auto type = ElementType::of<float>();
  Plan plan{.buffers = {{"x", type, kThreads, Role::input, data_of(x)},
                        {"y", type, kThreads, Role::output, data_of(x), data_of(y)},
                        {"state", {}, 1, Role::scratch, data_of<u32>({0})}}};
  const std::string shader = "#version 450\n" + extensions +
                             R"(#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer X { float x[]; };
layout(binding = 1) buffer Y { float y[]; };
layout(binding = 2) coherent buffer State { uint state; };
shared float tile[32];
#define a x[i]
#define b x[i ^ 1]
void main() {
  const uint i = gl_GlobalInvocationID.x, lane = gl_SubgroupInvocationID;
)" + body + "\n}\n";
  plan.passes.push_back(
      {.vulkan =
           Launch{{.source = {"probe", shader}}, {kThreads / 32}, {32}, {"x", "y", "state"}}});
  return PlanRun(opened(), plan).has_findings(Api::vulkan);
}

bool changes_y(const std::string& body) {
  return deviates(body, [](float a, float) { return a; });
}

// Whether each naive port goes wrong: by definition, by the device's limits, or by what a probe
// shows of the driver's choice.
std::map<std::string, bool> faults_of_lanes_and_memory() {
  const Device& device = opened().device();
  const u32 width = device.subgroup_size;
  return {
      {"vec3", true},
      {"ballot-word", width > 32},
      {"group-count", device.max_grid.x == kPortableGrid},
      {"partial-subgroup", !device.linear_lanes || width > 32},
      {"lane-index", !device.linear_lanes && width > 4},
      // An undefined value can change with the shape of the code, so these keep the lessons' loops.
      {"32-lanes", changes_y("uint v = uint(a);"
                             "for (uint k = 16; k > 0; k /= 2) v += subgroupShuffleXor(v, k);"
                             "if (v != subgroupAdd(uint(a))) y[i] = 0;") ||
                       width > 32},
      {"shuffle-edge", changes_y("uint v = uint(a); for (uint k = 1; k < gl_SubgroupSize; k *= 2)"
                                 "  v = min(v, subgroupShuffleUp(v, k));"
                                 "if (v != subgroupInclusiveMin(uint(a))) y[i] = 0;")},
      {"inactive-lane", changes_y("if (i % 32 >= 5) return; uint v = uint(a);"
                                  "for (uint k = gl_SubgroupSize / 2; k > 0; k /= 2)"
                                  "  v = min(v, subgroupShuffleXor(v, k));"
                                  "if (v != subgroupMin(uint(a)) && lane == 0) y[i] = 0;")},
      {"reconvergence",
       changes_y(
           "if (gl_SubgroupID == 0) { uint v = uint(a); while (v > 1 && v % 3 != 0) v /= 2;"
           "if (subgroupBallotBitCount(subgroupBallot(v > 0)) < gl_SubgroupSize) y[i] = 0; }")},
      {"warp-lock", changes_y("if (i >= 32) return; uint spins = 0;"
                              "while (atomicCompSwap(state, 0, 1) != 0) {"
                              "  if (++spins == 50000) { y[i] = 0; return; } }"
                              "memoryBarrierBuffer(); atomicExchange(state, 0);")},
      {"barrier", width < 32 && changes_y("tile[i % 32] = a; subgroupBarrier();"
                                          "if (tile[31 - i % 32] != x[i ^ 31]) y[i] = 0;")},
  };
}

std::map<std::string, bool> faults_of_numbers() {
  return {
      {"sum-order",
       opened().device().subgroup_size != 32 ||
           changes_y("precise float sum = a;"
                     "for (uint k = 16; k > 0; k /= 2) sum += subgroupShuffleXor(sum, k);"
                     "if (subgroupAdd(a) != sum) y[i] = 0;")},
      {"fusing", deviates("y[i] = a * a - b * b;", [](float a, float b) { return a * a - b * b; })},
      {"compensation", deviates("const float sum = a + b; y[i] = b - (sum - a);",
                                [](float a, float b) { return b - ((a + b) - a); })},
      {"division", deviates("y[i] = a / b;", [](float a, float b) { return a / b; })},
      {"sqrt", deviates("y[i] = sqrt(a);", [](float a, float) { return std::sqrt(a); })},
      {"denormals",
       deviates("y[i] = uintBitsToFloat(2 * uint(a)) * 0.5;",
                [](float a, float) { return std::bit_cast<float>(static_cast<u32>(a)); })},
      {"modulo",
       deviates("y[i] = (-int(a)) % 4;",
                [](float a, float) { return static_cast<float>(-static_cast<int>(a) % 4); })},
      {"round", deviates("y[i] = int(round(trunc(a) - 50.5));",
                         [](float a, float) { return std::round(std::trunc(a) - 50.5F); })},
      {"pow", deviates("y[i] = roundEven(pow(-trunc(a / 8) - 1, float(state + 3)));",
                       [](float a, float) { return std::pow(-std::trunc(a / 8) - 1, 3.0F); })},
  };
}

// Whether any lane holds an element of sums from another row than PTX would give it.
bool has_other_matrix_layout() {
  const MatrixShape shape = largest_shape(opened().device(), {"f16", "f32"}, 16);
  return deviates(
      fmt::format(R"(coopmat<float, gl_ScopeSubgroup, {0}, {1}, gl_MatrixUseAccumulator> m;
    tile[i % 32] = float(i % 32); barrier();
    coopMatLoad(m, tile, 0, 0, gl_CooperativeMatrixLayoutColumnMajor);
    for (uint e = 0; e < m.length(); ++e) if (m[e] != (lane / 4 + e / 2 % 2 * 8) % {0}) y[i] = 0;)",
                  shape.m, shape.n),
      [](float a, float) { return a; },
      "#extension GL_KHR_cooperative_matrix : require\n"
      "#extension GL_KHR_memory_scope_semantics : require\n"
      "#pragma use_vulkan_memory_model\n");
}

TEST(DeviceLessons, EachNaivePortGoesWrongWhereTheDeviceMakesIt) {
  std::map<std::string, bool> faults = faults_of_lanes_and_memory();
  faults.merge(faults_of_numbers());
  // On a GPU a stale cache line comes and goes, so no probe can foretell it.
  if (opened().device().is_cpu()) faults["coherent"] = false;
  for (const NamedVariant& named : match_variants({"pitfall-*/naive"})) {
    const Result result = run_case(opened(), case_of(named.name()));
    const std::string name = result.exercise.substr(std::strlen("pitfall-"));
    if (lacks_matrices(result)) continue;
    if (name == "matrix-layout") faults[name] = has_other_matrix_layout();
    if (name == "coherent") faults.try_emplace(name, !result.findings.empty());
    EXPECT_EQ(result.status, faults.at(name) ? Status::shown : Status::not_shown)
        << explain(result);
    EXPECT_EQ(result.findings.empty(), !faults.at(name)) << explain(result);
  }
}

TEST(DeviceLessons, PicturesAreOfTheDevicesOwnLanes) {
  const u32 width = opened().device().subgroup_size;
  std::string every_fourth;
  for (u32 lane = 0; lane < width; lane += 4) every_fourth += ".X..";
  EXPECT_EQ(run_case(opened(), case_of("divergence/paths", {"paths=4", "n=256"})).picture.at(2),
            "path  1  " + every_fourth);

  const Picture map = run_case(opened(), case_of("lane-map/2d")).picture;
  EXPECT_EQ(std::stoul(map.at(1 + 3).substr(std::size_t{3} * 5, 3)), 53 / width);

  const Picture steps = run_case(opened(), case_of("warp-reduce/steps")).picture;
  u64 sum = 0;
  for (std::size_t lane = 0; lane < width; ++lane)
    sum += std::stoul(steps.at(1).substr(3 * lane, 3));
  EXPECT_EQ(steps.back(), fmt::format("{:3}  <- offset 1", sum));

  const Result ballot = run_case(opened(), case_of("ballot/random", {"n=1024"}));
  EXPECT_EQ(std::to_string(std::ranges::count(ballot.picture.at(1), 'X')),
            fact_text(ballot, "first_count"));
}

TEST(Lessons, EveryExerciseHasItsTextAndBothSources) {
  for (const Exercise& exercise : catalog()) {
    const Lesson lesson = lesson_of(exercise);
    EXPECT_THAT(lesson.teaches, testing::EndsWith(".")) << exercise.name;
    EXPECT_THAT(lesson.differs, testing::EndsWith(".")) << exercise.name;
    EXPECT_EQ(lesson.shows_on.empty(), !exercise.variants.front().naive) << exercise.name;
    const Listing listing = listing_of(exercise.variants.back());
    EXPECT_THAT(listing.kernel.text, HasSubstr("__global__")) << exercise.name;
    EXPECT_THAT(listing.shader.text, testing::StartsWith("#version")) << exercise.name;
  }
}

TEST(Lessons, AListingHasItsOwnVariantWithNothingHidden) {
  const auto listed = [](const char* name) {
    return listing_of(*match_variants({name}).front().variant);
  };
  EXPECT_THAT(listed("sum/shared-tree").kernel.text,
              AllOf(HasSubstr("__shared__"), HasSubstr("__syncthreads()"), Not(HasSubstr("shfl"))));
  EXPECT_THAT(
      listed("sum/shuffle").shader.text,
      AllOf(HasSubstr("shfl_xor(sum"), HasSubstr("{ shuffle(); }"), Not(HasSubstr("tree["))));
  EXPECT_THAT(
      listed("vector-add/plain").kernel.text,
      AllOf(HasSubstr("i = blockIdx.x * blockDim.x + threadIdx.x"), Not(HasSubstr("lane()"))));
  EXPECT_THAT(listed("warp-reduce/shuffle-down").shader.text, Not(HasSubstr("subgroupAdd")));

  const Listing launch = launch_of(*match_variants({"vector-add/plain"}).front().variant);
  EXPECT_THAT(launch.kernel.text, HasSubstr("plain<<<grid, block>>>(a, b, c, 10007)"));
  EXPECT_THAT(launch.shader.text, HasSubstr("vkCmdDispatch(commands, 40, 1, 1)"));
}

// So no cut has taken anything that the variant needs.
TEST(Lessons, EveryListingOfTheCourseCompiles) {
  for (const NamedVariant& named : match_variants({"*"})) {
    const bool is_course = named.exercise->runs_by_default || named.exercise->name == "coalescing";
    Plan plan = is_course ? small_plan(*named.variant, nominal_device()) : Plan{};
    if (!is_course || plan.baseline || named.exercise->name == "wmma") continue;
    Code& code = plan.passes.back().vulkan->code;
    code.source = excerpt_of(code);
    code.defines.clear();
    EXPECT_NO_THROW(cli::languages().vulkan.inspect(plan)) << code.source.text;
  }
}

TEST(Lessons, EveryCommandToTrySelectsItsExercise) {
  for (const Exercise& exercise : catalog()) {
    const std::vector<std::string> words = split(lesson_of(exercise).command, ' ');
    ASSERT_THAT(words.at(1), AnyOf("run", "check")) << exercise.name;
    SelectionOptions options{.what = {words.at(2)}};
    for (std::size_t i = 3; i < words.size(); ++i) {
      if (words[i - 1] == "--set") options.sets.push_back(words[i]);
    }
    EXPECT_EQ(Selection(options).cases(nominal_device()).at(0).exercise, exercise.name);
  }
}

TEST(SideBySide, LikeLinesAreLevelAndNothingIsCutOff) {
  const Source left{"a.cu", "sum += x[i];\nreturn " + std::string(100, 'w') + ";\n"};
  const Source right{"b.comp", "#version 450\nsum += x[i];\n"};
  const std::string wide = side_by_side(left, right, {.columns = 120});
  EXPECT_THAT(split(wide, '\n').at(2),
              testing::MatchesRegex(R"(sum \+= x\[i\]; +\| sum \+= x\[i\];)"));
  EXPECT_EQ(std::ranges::count(wide, 'w'), 100);
  for (const std::string& line : split(wide, '\n')) EXPECT_LE(line.size(), 120U);
  EXPECT_THAT(side_by_side(left, right, {.columns = 80}),
              AllOf(HasSubstr("\nb.comp\n  #version"), Not(HasSubstr("|"))));
}

TEST(SideBySide, ACommentIsBrokenAfreshForItsColumn) {
  const std::string half = "  // " + std::string(25, 'a') + ' ' + std::string(40, 'b') + '\n';
  const auto lines =
      split(side_by_side({"a", "{\n" + half + "  // c\n"}, {"b", ""}, {.columns = 120}), '\n');
  EXPECT_THAT(lines,
              testing::Contains(testing::StartsWith("  // " + std::string(40, 'b') + " c ")));
}

using CliLessons = Shell;

TEST_F(CliLessons, AShownFaultPassesAndAnOverLimitOneIsNotSubmitted) {
  EXPECT_EQ(
      lanewise("check pitfall-group-count pitfall-ballot-word --json r.json --junit r.xml").code,
      0);
  const Result refused = report("r.json").results.at(0);
  EXPECT_EQ(refused.findings.at(0).kind, FindingKind::over_limit);
  EXPECT_FALSE(refused.sides.vulkan);
  EXPECT_THAT(read_text(folder / "r.json"),
              AllOf(HasSubstr(R"("status": "shown")"), HasSubstr(R"("status": "not-shown")")));
  EXPECT_THAT(read_text(folder / "r.xml"), HasSubstr(R"(failures="0" errors="0")"));
}

TEST_F(CliLessons, ThePortablePortsPassAtVulkansMinimums) {
  const Outcome run = lanewise("check 'pitfall-*/portable' --portability --profile core");
  EXPECT_EQ(run.code, 0);
  EXPECT_THAT(run.out, testing::ContainsRegex("22 cases: 2[12] one-sided.*2[12] portable"));
}

TEST_F(CliLessons, TheSimulatorShowsEachNaivePortUnderTheProfileThatItsLessonNames) {
  std::map<std::string, std::string> by_profile;
  for (const NamedVariant& named : match_variants({"pitfall-*/naive"}))
    by_profile[lesson_of(*named.exercise).profile()] += ' ' + named.name();
  EXPECT_EQ(by_profile[""], " pitfall-compensation/naive");
  EXPECT_EQ(by_profile["core"], " pitfall-reconvergence/naive");
  for (const std::string profile : {"desktop", "core"}) {
    lanewise(fmt::format("check{} --device sim --portability --profile {} --json r.json",
                         by_profile[profile], profile));
    const Report run = report("r.json");
    EXPECT_EQ(std::ssize(run.results), std::ranges::count(by_profile[profile], ' '));
    for (const Result& result : run.results) {
      if (lacks_matrices(result)) continue;
      EXPECT_EQ(result.status, Status::shown) << result.name();
    }
  }
}

TEST_F(CliLessons, NewGivesTheCommandThatFailsOrSaysWhyThereIsNone) {
  for (const std::string name : {"ballot-word", "reconvergence"}) {
    const std::string said = lanewise(fmt::format("new {0} --from pitfall-{0}", name)).out;
    const std::string command = split(said.substr(said.find("lanewise check")), '\n').front();
    EXPECT_EQ(shell(command).code, 1) << command;
  }
  EXPECT_THAT(lanewise("new kahan --from pitfall-compensation").out,
              HasSubstr("The simulator cannot show this fault"));
}

TEST_F(CliLessons, OccupancyIsWorkedOutForANamedCardWithNoGpu) {
  EXPECT_THAT(lanewise("run occupancy/by-hand").out,
              HasSubstr("calculated_for NVIDIA H100; registers 16; by_warps 8; by_registers 16; "
                        "by_shared_memory 45; by_block_slots 32; calculated_blocks 8; "
                        "occupancy_percent 100"));
}

TEST_F(CliLessons, ExplainRunsTheLessonAndReadsWithoutADeviceToo) {
  EXPECT_THAT(shell("COLUMNS=160 lanewise explain pitfall-barrier").out,
              testing::ContainsRegex(R"(__syncwarp\(\); +\|   subgroupBarrier\(\);)"));
  EXPECT_THAT(lanewise("explain pitfall-vec3").out, HasSubstr("naive: shown"));
  const Outcome alone = shell("VK_DRIVER_FILES=/nonexistent lanewise explain divergence/paths");
  EXPECT_EQ(alone.code, 0);
  EXPECT_THAT(alone.out, AllOf(HasSubstr("Simulated at 32 lanes"),
                               HasSubstr("path  1  .X...X...X...X...X...X...X...X..\n"),
                               HasSubstr("Stored times of a real card: NVIDIA"),
                               HasSubstr("as slow as divergence/paths paths=1")));
  for (const char* wrong :
       {"explain balot", "explain 'op-*'", "explain", "new x --from 'pitfall-*'"}) {
    EXPECT_EQ(lanewise(wrong).code, 2) << wrong;
  }
}

TEST_F(CliLessons, ACopiedLessonFailsUntilItIsRepaired) {
  ASSERT_EQ(lanewise("new mine --from pitfall-vec3").code, 0);
  EXPECT_EQ(lanewise("check mine").code, 1);
  EXPECT_EQ(
      shell("lanewise new right --from pitfall-vec3/portable && cp right/*.comp mine/*.comp && "
            "lanewise check mine --portability")
          .code,
      0);
  EXPECT_EQ(lanewise("new mine --from pitfall-vec3").code, 2);
}

TEST_F(CliLessons, EveryExerciseCopiesOutAsAPairThatPasses) {
  std::string script;
  std::size_t copies = 0;
  for (const Exercise& exercise : catalog()) {
    if (exercise.name.starts_with("op-") && exercise.name != "op-inclusive-scan") continue;
    if (exercise.family == Family::puzzle && exercise.name != "puzzle-tree") continue;
    // Debian's lavapipe has no cooperative matrices.
    if (exercise.name == "wmma" || exercise.name == "pitfall-matrix-layout") continue;
    const Variant& variant = exercise.variants.at(exercise.variants.front().naive ? 1 : 0);
    script +=
        fmt::format("lanewise new copies/{0} --from {0}/{1} && ", exercise.name, variant.name);
    ++copies;
  }
  EXPECT_THAT(shell(script + "lanewise check copies/* --no-simulate").out,
              HasSubstr(fmt::format("{0} cases: {0} one-sided\n", copies)));
}

TEST_F(CliLessons, ACopyThatHoldsAtOneWidthIsSkippedAtAnother) {
  ASSERT_EQ(shell("lanewise new ballot --from ballot && lanewise new sort --from sort").code, 0);
  EXPECT_THAT(shell("LP_NATIVE_VECTOR_WIDTH=512 lanewise check ballot sort").out,
              HasSubstr("2 cases: 2 skipped"));
  EXPECT_EQ(lanewise("check ballot").code, 0) << "A kernel is not held to answers for 8 lanes.";
  EXPECT_EQ(
      shell("lanewise new both --from ballot --device sim && lanewise check both --device sim")
          .code,
      0);
  EXPECT_THAT(read_text(folder / "both/pair.toml"), HasSubstr("[pass.cuda]"));
}

}  // namespace
}  // namespace lanewise::test
