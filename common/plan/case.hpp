#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "common/data/element.hpp"
#include "common/device.hpp"
#include "common/plan/input_pattern.hpp"
#include "common/plan/params.hpp"

namespace lanewise {

constexpr std::size_t kMaxCases = 10000;  // in the sweep of one variant

constexpr u32 kWarpLanes = 32;
constexpr u32 kMostLanes = 128;
// Those at which a portable shader must be right.
constexpr std::array<u32, 6> kPortableWidths{4, 8, 16, 32, 64, kMostLanes};
constexpr const char* kSubgroupWidths = "a subgroup has 1, 2, 4, 8, 16, 32, 64 or 128 lanes";
constexpr bool is_subgroup_width(i64 lanes) {
  return lanes > 0 && lanes <= kMostLanes && (lanes & (lanes - 1)) == 0;
}

struct TracedWarp {
  u64 block = 0;
  u32 warp = 0;
};

// What `grade` changes about a pair.
struct Grading {
  std::string sources;  // Each source is read from under this folder, at its absolute path.
  PerApi<bool> sides;   // those that run
  std::string answers;  // holds the solution's outputs, for those that have no expected values
  bool holds_limits = true;
};

struct Planner;

// One variant with one value for each param.
struct Case {
  std::string exercise;
  std::string variant;
  Settings params;
  bool edge = false;
  u64 seed = 1;
  bool timed = false;
  std::map<std::string, std::string> inputs;  // buffer, and the file that fills it
  std::optional<std::string> save_to;
  const Planner* planner = nullptr;

  // For a user's pair.
  std::string pair;  // its manifest or folder, as the command line gave it
  Settings chosen;   // the params taken from --set or a list; the manifest works out the others
  bool run_reference = false;
  std::string unreadable;  // why it cannot be read, if so
  std::optional<Grading> grading;
  PerApi<bool> sides{true, true};  // those that it has
  bool is_searched = false;        // The search made it up, so no `expected` file answers it.
  std::map<std::string, InputPattern> patterns;  // by buffer

  // For the simulator.
  std::vector<u32> lanes;       // the widths asked for, if any
  std::set<std::string> tuned;  // an exercise's params that were left to suit the device
  bool counts_lines = false;
  bool idioms_are_findings = false;  // --profile core
  bool varies_orderings = false;     // of a pair's kernel, as --portability does
  std::optional<TracedWarp> traced;

  [[nodiscard]] std::string name() const { return exercise + "/" + variant; }
  [[nodiscard]] std::string what() const { return pair.empty() ? name() : pair; }
};

}  // namespace lanewise
