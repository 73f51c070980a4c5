#pragma once

// What an exercise supplies. docs/adding-an-exercise.md walks through one.

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/exercises/observation.hpp"
#include "common/plan/builder.hpp"
#include "common/plan/params.hpp"

namespace lanewise {

// A buffer that `--input` can fill.
struct FileInput {
  std::string buffer;
  ElementType type;
  std::function<Settings(const Shape&)> params;  // the sizes that follow from the file
};

// Relates a case's time to that of another case of the same exercise, if that ran too.
struct TimeComparison {
  enum class Kind { slowdown, speedup };

  Kind kind = Kind::slowdown;
  std::string variant;
  Settings changes;  // where the other case's params differ
};

// What one step of a case costs, where that matters more than the case's whole time.
struct UnitCost {
  PerApi<std::optional<double>> nanoseconds;  // noise can put one below zero
  std::optional<Interval> ratio;              // Vulkan's over CUDA's, if both could be measured
  bool in_doubt = false;                      // it failed its own check, and has no figures
};

constexpr const char* kFastestForm = "fastest";
inline std::string form_param(Api api) { return std::string(key(api)) + "_form"; }

struct Variant {
  std::string name;
  std::string summary;
  std::vector<Param> params;
  std::function<void(PlanBuilder&)> plan;
  std::function<Facts(const Observation&)> facts;
  std::vector<Settings> edges;  // for `check`: changes to the first default case
  std::vector<FileInput> inputs;
  std::optional<TimeComparison> compared_with;

  // Further plans that are checked, and timed in the same race, for `facts` to compare with.
  std::vector<std::function<void(PlanBuilder&)>> controls;

  // For a case whose check needs inputs that would flatter its time. Once `plan` has passed, this
  // one is checked under its own rules, and timed in its place.
  std::function<void(PlanBuilder&)> timed_plan;

  // The ways to build a side, among which its `form_param` chooses. Where that is `kFastestForm`, a
  // timed case tries them all; otherwise the plan picks one.
  std::vector<std::string> forms;

  // Named texts for `list --json`, from which docs are generated.
  std::map<std::string, std::string> about;

  // For `explain`, which runs the first default case with `picture_params` changed.
  std::function<Picture(const Observation&)> picture;
  Settings picture_params;

  bool naive = false;  // a lesson's port that is meant to go wrong

  // Planning it costs little beside compiling it, so a run may do both early, for many at once.
  bool compiles_ahead = false;
};

// Which part of the course and of the report an exercise belongs to.
enum class Family { exercise, operation, lesson };

struct Exercise {
  std::string name;
  std::string summary;
  std::vector<Variant> variants;
  bool runs_by_default = true;
  Family family = Family::exercise;
  std::function<UnitCost(const Facts&)> unit_cost;  // reads it from a case's facts
};

// Every built-in exercise, in the order of the course.
std::span<const Exercise> catalog();

// A param with one default on a GPU and another on a CPU driver.
Param device_param(std::string name, SizeDefaults defaults, i64 min, i64 max);

// 0, 1, a warp and a block each with its neighbours, and a prime.
std::vector<Settings> edge_sizes(const std::string& param, i64 block);

// Empty, single, one tile and its neighbours, and non-square with prime sides.
std::vector<Settings> edge_shapes(const std::string& first, const std::string& second, i64 tile);

// Each of `edges` with each of `values`.
std::vector<Settings> crossed(const std::vector<Settings>& edges, const std::string& param,
                              const std::vector<Value>& values);

// Adds the output "grid", in which a kernel reports the x and y of the grid that it ran in.
void expect_grid(PlanBuilder& plan, Dim3 grid);

// A file of any shape, read in C order, whose element count sets the param `n`.
FileInput flat_input(std::string buffer, ElementType type);

}  // namespace lanewise
