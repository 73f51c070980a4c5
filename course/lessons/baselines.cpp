#include "course/lessons/baselines.hpp"

#include <algorithm>

#include "course/lessons/relate.hpp"

namespace lanewise {

bool is_baseline_in(const Exercise& exercise, const Result& candidate, const Result& result) {
  const auto variant = std::ranges::find(exercise.variants, result.variant, &Variant::name);
  return variant != exercise.variants.end() && variant->compared_with &&
         is_baseline(candidate, result, *variant->compared_with);
}

std::string time_factor(const Result& result, const Result& baseline) {
  for (const Api api : kApis) {
    if (!(result.median_us(api) > 0 && baseline.median_us(api) > 0)) continue;
    const double ratio = *result.median_us(api) / *baseline.median_us(api);
    const double factor = std::max(ratio, 1 / ratio);
    if (factor < 1 + 2 * kSelfTolerance) return "about as fast";
    return fmt::format("{:.{}f}× as {}", factor, factor < 10 ? 2 : 0, ratio < 1 ? "fast" : "slow");
  }
  return "";
}

}  // namespace lanewise
