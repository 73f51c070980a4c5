#pragma once

// Figures read from a result, and the cells that show them.

#include "common/result/result.hpp"
#include "course/exercises/exercise.hpp"
#include "report/page/document.hpp"

namespace lanewise::page {

// Empty, unless the case is of an exercise that measures one.
UnitCost unit_cost_of(const Result& result);

bool is_launch_bound(const Result& result);

inline Party party_of(Api api) { return api == Api::cuda ? Party::cuda : Party::vulkan; }

Cell verdict_cell(const Result& result);
Cell time_cell(std::optional<double> microseconds);
Cell ratio_cell(const std::optional<Interval>& ratio);

}  // namespace lanewise::page
