#pragma once

// Figures read from a result, and the cells that show them.

#include "common/page/document.hpp"
#include "common/report/result.hpp"

namespace lanewise::page {

// Nothing unless it is a finite number.
std::optional<double> number_in(const Value& value);

// An `op-*` case whose time did not double with its chain has no cost and no ratio to show.
bool is_in_doubt(const Result& result);

// What one step of an `op-*` chain costs. Noise can put it below zero.
std::optional<double> ns_per_op(const Result& result, Api api);

// Vulkan's cost of one step over CUDA's, unless either was too small to measure.
std::optional<Interval> op_ratio(const Result& result);

bool is_launch_bound(const Result& result);

inline Party party_of(Api api) { return api == Api::cuda ? Party::cuda : Party::vulkan; }

Cell verdict_cell(const Result& result);
Cell time_cell(std::optional<double> microseconds);
Cell ratio_cell(const std::optional<Interval>& ratio);

}  // namespace lanewise::page
