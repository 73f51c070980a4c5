#include <nlohmann/json.hpp>

#include "common/result/exit_code.hpp"
#include "common/result/json.hpp"
#include "course/lessons/relate.hpp"
#include "report/text/summary.hpp"
#include "tests/support.hpp"

namespace lanewise::test {
namespace {

using testing::HasSubstr;
using testing::Not;

Result timed(const std::string& variant, i64 paths, double cuda_us, double vulkan_us) {
  return {.exercise = "divergence",
          .variant = variant,
          .status = Status::identical,
          .params = {{"paths", paths}, {"n", 100}},
          .sides = {SideResult{.time = Summary{cuda_us}, .gb_per_s = 1000},
                    SideResult{.time = Summary{vulkan_us}}},
          .ratio = Interval{vulkan_us / cuda_us, 0.99 * vulkan_us / cuda_us,
                            1.01 * vulkan_us / cuda_us}};
}

Report sample_report() {
  const Device gpu{.name = "A GPU", .subgroup_size = 32};
  Report report{{.devices = {gpu, gpu},
                 .self_ratio = {1.0, 1.05},
                 .empty_launch_us = {3.0, 2.0},
                 .copy_gb_per_s = {3900.0, 4000.0}},
                {timed("paths", 1, 5, 5), timed("paths", 32, 150, 160)}};
  relate_times(report);
  return report;
}

TEST(Report, ACpuDriversTimesAreNoFactsOfALesson) {
  Report report{{.devices = {.vulkan = Device{.kind = DeviceKind::cpu}}},
                {timed("paths", 1, 5, 5), timed("paths", 32, 150, 160)}};
  relate_times(report);
  EXPECT_EQ(fact_text(report.results[1], "slowdown", Api::vulkan), "absent");
}

TEST(Report, TimesAreRelatedToTheYardsticks) {
  const Report report = sample_report();
  EXPECT_EQ(fact_text(report.results[1], "compared_with"), "divergence/paths paths=1");
  EXPECT_EQ(fact_text(report.results[1], "slowdown", Api::cuda), "30");
  EXPECT_EQ(fact_text(report.results[1], "slowdown", Api::vulkan), "32");
  EXPECT_EQ(report.results[0].sides.cuda->bandwidth_share, 0.25);
  EXPECT_TRUE(report.results[0].sides.cuda->launch_bound);
  EXPECT_FALSE(report.results[0].sides.vulkan->launch_bound);
}

TEST(Report, TheTableSaysWhenThereIsNoDifference) {
  const std::string text = describe_results(sample_report(), {});
  EXPECT_THAT(text, HasSubstr("1.000 (0.990-1.010) no difference\n"));
  EXPECT_THAT(text, HasSubstr("1.067 (1.056-1.077)\n"));
  EXPECT_THAT(text, HasSubstr("divergence/paths paths=32"));
  EXPECT_THAT(text, Not(HasSubstr("\x1b")));
  EXPECT_THAT(describe_results(sample_report(), {.colour = true}), HasSubstr("\x1b[32midentical"));
  EXPECT_THAT(describe_system(sample_report().system, {}),
              HasSubstr("differs from itself by over 1%"));
}

TEST(Report, AUsersTextCannotDriveTheTerminal) {
  EXPECT_EQ(Style{}.paint(Tone::bad, "a\x1b[2Jb\r"), "a?[2Jb?");
}

TEST(Report, TheHighestExitCodeWins) {
  Report report = sample_report();
  EXPECT_EQ(exit_code(report, {.both_apis = true}), ExitCode::passed);
  report.results.push_back({.status = Status::skipped});
  EXPECT_EQ(exit_code(report), ExitCode::passed);
  EXPECT_EQ(exit_code(report, {.both_apis = true}), ExitCode::environment);
  report.results[0].status = Status::mismatch;
  EXPECT_EQ(exit_code(report), ExitCode::mismatch);
  report.results.push_back({.status = Status::error, .error_code = ExitCode::bad_input});
  EXPECT_EQ(exit_code(report), ExitCode::bad_input);
  report.results = {{.status = Status::skipped}};
  EXPECT_EQ(exit_code(report), ExitCode::environment);
}

// Whatever an earlier release stored must still be there, under the same name, when it is read.
void expect_kept(const Json& stored, const Json& again, const std::string& where) {
  if (stored.is_object()) {
    for (const auto& [name, value] : stored.items()) {
      ASSERT_TRUE(again.contains(name)) << where << "/" << name;
      expect_kept(value, again.at(name), fmt::format("{}/{}", where, name));
    }
  } else if (stored.is_array()) {
    ASSERT_EQ(stored.size(), again.size()) << where;
    for (std::size_t i = 0; i < stored.size(); ++i) expect_kept(stored[i], again[i], where);
  } else {
    EXPECT_EQ(stored, again) << where;
  }
}

TEST(Report, StoredResultsOpenWhole) {
  std::size_t opened = 0;
  for (const char* folder : {"tests/data", "docs/results"}) {
    for (const auto& file : std::filesystem::recursive_directory_iterator(folder)) {
      if (file.path().extension() != ".json") continue;
      const Json stored = Json::parse(read_text(file));
      expect_kept(stored, encode(decode_report(stored)), file.path().string());
      ++opened;
    }
  }
  EXPECT_GT(opened, 0U);
}

TEST(Inventory, DevicesAreMatchedByUuidAlone) {
  const Device first{.name = "GPU", .uuid = "aa-01"};
  const Device second{.name = "GPU", .uuid = "aa-02"};
  const Device cpu{.name = "CPU", .uuid = "bb", .kind = DeviceKind::cpu};
  const Inventory inventory{Inventory::match({{first, second}, {cpu, second}})};
  ASSERT_EQ(inventory.devices.size(), 3U);
  EXPECT_EQ(&inventory.choose({}), &inventory.devices[1]);
  EXPECT_EQ(inventory.choose({}).vulkan->uuid, "aa-02");
  EXPECT_EQ(inventory.choose({.device = "GPU-AA01"}).cuda->uuid, "aa-01");
  EXPECT_EQ(inventory.choose({.device = "2"}).vulkan->name, "CPU");
  EXPECT_THAT(refusal([&] { (void)inventory.choose({.device = "3"}); }),
              HasSubstr("no device '3'"));
}

TEST(Inventory, AGpuIsNeverPairedWithAnotherDevicesVulkan) {
  const Inventory inventory{Inventory::match(
      {{{.name = "GPU", .uuid = "aa"}}, {{.uuid = "bb", .kind = DeviceKind::cpu}}})};
  EXPECT_THAT(inventory.obstacle(inventory.choose({}), Api::vulkan).value(),
              HasSubstr("no Vulkan driver offers GPU"));
  EXPECT_TRUE(inventory.choose({.wanted = {false, true}}).vulkan);
}

}  // namespace
}  // namespace lanewise::test
