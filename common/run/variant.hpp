#pragma once

// What the host driver is told of the thing that a case runs.

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/plan/builder.hpp"
#include "common/plan/case.hpp"
#include "common/plan/params.hpp"
#include "common/run/observation.hpp"
#include "common/run/tunable.hpp"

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

  // A timed case turns a side's knob itself if that side's `form_param` is `kFastestForm`.
  Tunable tunable;

  // Named texts for `list --json`, from which docs are generated.
  std::map<std::string, std::string> about;

  // For `explain`, which runs the first default case with `picture_params` changed.
  std::function<Picture(const Observation&)> picture;
  Settings picture_params;

  bool naive = false;  // a lesson's port that is meant to go wrong

  // Planning it costs little beside compiling it, so a run may do both early, for many at once.
  bool compiles_ahead = false;
};

// Turns the cases of one kind into plans: the course's, or those of users' pairs.
struct Planner {
  const Variant& (*variant)(const Case&);
  Plan (*plan)(const Case&, const Device&);
};

inline const Variant& variant_of(const Case& request) { return request.planner->variant(request); }

inline Plan plan_case(const Case& request, const Device& device) {
  return request.planner->plan(request, device);
}

}  // namespace lanewise
