#include "report/page/readings.hpp"

#include <cmath>

#include "report/page/pool.hpp"
#include "report/text/summary.hpp"

namespace lanewise::page {

UnitCost unit_cost_of(const Result& result) {
  const Exercise* exercise = exercise_of(result);
  return exercise != nullptr && exercise->unit_cost ? exercise->unit_cost(result.facts)
                                                    : UnitCost{};
}

bool is_launch_bound(const Result& result) {
  return std::ranges::any_of(
      kApis, [&](Api api) { return result.sides[api] && result.sides[api]->launch_bound; });
}

Cell verdict_cell(const Result& result) {
  Cell cell{verdict_of(result), "", tone_of(result.status)};
  // Neither is a failure, and neither says that the shader is right.
  if (result.status == Status::shown) cell.tone = Tone::warning;
  if (result.status == Status::not_shown) cell.tone = Tone::dim;
  if (result.simulated && tone_of(result.simulated->status) != Tone::good)
    cell.tone = std::max(cell.tone, tone_of(result.simulated->status));
  if (result.portability)
    cell.tone = std::max(cell.tone, portability_word(*result.portability).tone);
  return cell;
}

Cell time_cell(std::optional<double> microseconds) {
  if (!microseconds) return {};
  return {.text = format_time(*microseconds, "µs"), .number = microseconds};
}

Cell ratio_cell(const std::optional<Interval>& ratio) {
  if (!ratio) return {};
  return {.text = fmt::format("{:.3f}", ratio->value),
          .detail = fmt::format("{:.3f}–{:.3f}{}", ratio->low, ratio->high,
                                ratio->holds(1) ? ",\nno difference" : ""),
          .number = ratio->value};
}

}  // namespace lanewise::page
