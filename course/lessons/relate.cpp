#include "course/lessons/relate.hpp"

#include <algorithm>

#include "common/text.hpp"
#include "common/timing/drift.hpp"
#include "course/selection/selection.hpp"
#include "course/selection/tuning.hpp"

namespace lanewise {
namespace {

constexpr double kLaunchBoundFactor = 2;

void relate_to_system(SideResult& side, Api api, const System& system) {
  const auto limit = system.bandwidth_limit();
  if (side.gb_per_s && limit) side.bandwidth_share = *side.gb_per_s / *limit;
  if (side.time && system.empty_launch_us[api]) {
    side.launch_bound = side.time->median_us < kLaunchBoundFactor * *system.empty_launch_us[api];
  }
}

// A result's intervals come from the samples of one process, and are to hold in another too.
void allow_for_drift(Result& result, const System& system) {
  const auto drift = [&](Api api, double time_us) {
    return Drift{system.drift_us[api].value_or(0), system.drift_share[api].value_or(0)}.reach(
        time_us);
  };
  const auto of_side = [&](Api api) { return drift(api, result.median_us(api).value()); };
  if (result.ratio) result.ratio = widened(*result.ratio, of_side(Api::cuda), of_side(Api::vulkan));
  if (!result.baseline || !result.baseline->time) return;
  for (const Api api : kApis) {
    if (auto& speedup = result.baseline->speedup[api])
      speedup = widened(*speedup, drift(Api::cuda, result.baseline->time->median_us), of_side(api));
  }
}

void note_tuning(Result& result, const Device& device) {
  if (!result.pair.empty() || !result.ran() || result.edge) return;
  const Variant& variant = *match_variants({result.name()}).front().variant;
  if (variant.tunable.knobs.empty()) return;
  const CardTuning tuning(device);
  const TunedParams* tuned = tuning.find(result.name(), variant, result.params);
  if (tuned != nullptr && with(result.params, tuned->params) == result.params)
    result.notes.push_back(remark("tuned: " + tuning.describe(*tuned)));
}

// The one difference that the run's yardsticks measure, and the case's own run cannot.
void add_launch_difference(Result& result, const System& system) {
  const auto& empty = system.empty_launch_us;
  if (!result.differences || !empty.cuda || !empty.vulkan) return;
  const double gap = result.median_us(Api::vulkan).value() - result.median_us(Api::cuda).value();
  if ((*empty.vulkan - *empty.cuda) / gap < 0.5) return;
  result.differences->push_back(
      fmt::format("an empty launch takes {:.2f} us in CUDA and {:.2f} us in Vulkan", *empty.cuda,
                  *empty.vulkan));
}

void relate_to_other_case(Result& result, const TimeComparison& compared_with,
                          std::span<const Result> all) {
  const auto other = std::ranges::find_if(
      all, [&](const Result& candidate) { return is_baseline(candidate, result, compared_with); });
  if (other == all.end() || &*other == &result) return;
  const std::size_t facts_before = result.facts.size();
  for (const Api api : kApis) {
    const auto own = result.median_us(api);
    const auto theirs = other->median_us(api);
    if (!own || !theirs) continue;
    result.facts.push_back(compared_with.kind == TimeComparison::Kind::slowdown
                               ? fact("slowdown", *own / *theirs, api)
                               : fact("speedup", *theirs / *own, api));
  }
  if (result.facts.size() == facts_before) return;
  const std::string name = other->name() + ' ' + to_string(compared_with.changes);
  result.facts.push_back(fact("compared_with", std::string(trimmed(name))));
}

}  // namespace

bool is_baseline(const Result& candidate, const Result& result, const TimeComparison& comparison) {
  return candidate.pair.empty() && candidate.exercise == result.exercise &&
         candidate.variant == comparison.variant &&
         with(candidate.params, with(result.params, comparison.changes)) == candidate.params;
}

void relate_times(Report& report) {
  for (Result& result : report.results) {
    for (const Api api : kApis) {
      if (result.sides[api]) relate_to_system(*result.sides[api], api, report.system);
    }
    allow_for_drift(result, report.system);
    note_tuning(result, report.system.planning_device());
    add_launch_difference(result, report.system);
    // A CPU driver has no warps, so its times often say the opposite of a lesson.
    if (!result.pair.empty() || report.system.planning_device().is_cpu()) continue;
    const auto& compared_with = match_variants({result.name()}).front().variant->compared_with;
    if (compared_with) relate_to_other_case(result, *compared_with, report.results);
  }
}

}  // namespace lanewise
