// Bars that compare an exercise's variants, where they do the same work in different ways.

#include "course/lessons/baselines.hpp"
#include "report/page/readings.hpp"
#include "report/page/sections.hpp"

namespace lanewise::page {
namespace {

struct TimedRow {
  const Row* row;
  const Result* result;
};

// An exercise that names no baseline compares its variants wherever their params are the same.
bool is_held_against(const Result& result, const Result& baseline) {
  const Exercise* exercise = exercise_of(result);
  if (exercise != exercise_of(baseline) || &result == &baseline) return false;
  if (std::ranges::any_of(exercise->variants,
                          [](const Variant& variant) { return variant.compared_with.has_value(); }))
    return is_baseline_in(*exercise, baseline, result);
  return baseline.variant == exercise->variants.front().name && result.params == baseline.params &&
         !result.params.empty() && !result.baseline && !is_launch_bound(baseline);
}

TimeBars::Row bars_row(const TimedRow& timed, const Result& baseline) {
  const std::string& label = timed.row->label;
  TimeBars::Row row{label.substr(label.find('/') + 1),
                    timed.result == &baseline ? "baseline" : time_factor(*timed.result, baseline)};
  for (const Api api : kApis) {
    if (const auto time = timed.result->median_us(api); time > 0)
      row.microseconds.push_back({party_of(api), std::string(title(api)), *time});
  }
  return row;
}

Blocks charts_of(std::span<const TimedRow> all) {
  Blocks charts;
  for (const TimedRow& baseline : all) {
    TimeBars bars{baseline.result->exercise, to_string(baseline.result->params)};
    for (const TimedRow& timed : all) {
      if (&timed == &baseline || is_held_against(*timed.result, *baseline.result))
        bars.rows.push_back(bars_row(timed, *baseline.result));
    }
    if (bars.rows.size() > 1) charts.emplace_back(std::move(bars));
  }
  return charts;
}

}  // namespace

Blocks variants(const Pool& pool) {
  Blocks blocks;
  for (std::size_t c = 0; c < pool.columns.size(); ++c) {
    if (pool.columns[c].is_cpu()) continue;  // It has no warps, and often says the opposite.
    std::vector<TimedRow> timed;
    for (const Row& row : pool.rows) {
      const Result* result = row.results[c];
      if (result != nullptr && exercise_of(*result) != nullptr &&
          family_of(*result) == Family::exercise &&
          (result->median_us(Api::cuda) > 0 || result->median_us(Api::vulkan) > 0))
        timed.push_back({&row, result});
    }
    Blocks charts = charts_of(timed);
    if (charts.empty()) continue;
    if (blocks.empty()) {
      blocks.emplace_back(
          Prose{"What each way of writing an exercise costs. A shorter bar is faster, and the "
                "factor is against the chart's baseline, in CUDA where that ran."});
    }
    blocks.emplace_back(Heading{pool.columns[c].title});
    blocks.emplace_back(Group{Group::Kind::gallery, {}, std::move(charts)});
  }
  return blocks;
}

}  // namespace lanewise::page
