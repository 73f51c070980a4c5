#include "course/selection/planners.hpp"

#include "common/io/array_file.hpp"
#include "course/selection/selection.hpp"
#include "verify/pair/plan_pair.hpp"

namespace lanewise {
namespace {

const Variant& variant_of_exercise(const Case& request) {
  return *match_variants({request.name()}).front().variant;
}

Plan plan_exercise(const Case& request, const Device& device) {
  const Variant& variant = variant_of_exercise(request);
  InputArrays files;
  for (const FileInput& input : variant.inputs) {
    const auto path = request.inputs.find(input.buffer);
    if (path != request.inputs.end()) files[input.buffer] = load_array(path->second, input.type);
  }
  PlanBuilder builder(device, request.params, request.seed, std::move(files));
  variant.plan(builder);
  return std::move(builder).finish();
}

const Variant& variant_of_pair(const Case& /*request*/) {
  static const Variant kOfAnyPair;  // It has no facts and no controls.
  return kOfAnyPair;
}

}  // namespace

const Planner& planner_of(const Case& request) {
  static constexpr Planner kOfExercises{variant_of_exercise, plan_exercise};
  static constexpr Planner kOfPairs{variant_of_pair, plan_pair};
  return request.pair.empty() ? kOfExercises : kOfPairs;
}

}  // namespace lanewise
