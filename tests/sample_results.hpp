#pragma once

// Made-up results, for the tests of what reads them.

#include "common/result/results_file.hpp"

namespace lanewise::test {

// Identical, with a spread of 1% on each side.
inline Result timed_case(const std::string& exercise, double cuda_us, double vulkan_us,
                         Settings params = {}) {
  const auto side = [](double time) {
    return SideResult{.time = Summary{time, time, time / 100, 50}};
  };
  const double ratio = vulkan_us / cuda_us;
  return {.exercise = exercise,
          .variant = "plain",
          .status = Status::identical,
          .params = std::move(params),
          .sides = {side(cuda_us), side(vulkan_us)},
          .ratio = Interval{ratio, 0.998 * ratio, 1.002 * ratio}};
}

inline Result failed_case(const std::string& exercise, const std::string& message) {
  const Explanation explanation{.picture = {"block 7 warp 3  ..X.X..."}};
  return {.exercise = exercise,
          .variant = "plain",
          .status = Status::mismatch,
          .findings = {{.buffer = "y", .message = message, .explanation = explanation}}};
}

// Right on the device, and racy on the simulator.
inline Result simulated_race() {
  const Finding race{.kind = FindingKind::race,
                     .message = "no barrier",
                     .locations = {{"a.cu", 12, "writes it", "tile = 1;"}}};
  return {.exercise = "a",
          .variant = "plain",
          .status = Status::one_sided,
          .simulated = SimulatedVerdict{.status = Status::mismatch, .findings = {race}}};
}

inline ResultsFile run_on(const std::string& card, std::vector<Result> results) {
  const Device gpu{.name = card, .uuid = card + "-uuid", .driver = "1.0", .subgroup_size = 32};
  return {"results.json",
          {{.devices = {gpu, gpu},
            .cache_flushed = true,
            .self_ratio = {1.0, 1.0},
            .copy_gb_per_s = {1000.0, 1000.0}},
           std::move(results)}};
}

}  // namespace lanewise::test
