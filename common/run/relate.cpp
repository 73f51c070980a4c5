#include "common/run/relate.hpp"

#include <algorithm>

#include "common/run/selection.hpp"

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

void relate_to_yardstick(Result& result, const Yardstick& yardstick, std::span<const Result> all) {
  const Settings wanted = with(result.params, yardstick.changes);
  const auto other = std::ranges::find_if(all, [&](const Result& candidate) {
    return candidate.pair.empty() && candidate.exercise == result.exercise &&
           candidate.variant == yardstick.variant &&
           with(candidate.params, wanted) == candidate.params;
  });
  if (other == all.end() || &*other == &result) return;
  for (const Api api : kApis) {
    const auto own = result.median_us(api);
    const auto theirs = other->median_us(api);
    if (!own || !theirs) continue;
    result.facts.push_back(yardstick.kind == Yardstick::Kind::slowdown
                               ? fact("slowdown", *own / *theirs, api)
                               : fact("speedup", *theirs / *own, api));
  }
}

}  // namespace

void relate_times(Report& report) {
  for (Result& result : report.results) {
    for (const Api api : kApis) {
      if (result.sides[api]) relate_to_system(*result.sides[api], api, report.system);
    }
    if (!result.pair.empty()) continue;
    const auto& yardstick = match_variants({result.name()}).front().variant->yardstick;
    if (yardstick) relate_to_yardstick(result, *yardstick, report.results);
  }
}

}  // namespace lanewise
