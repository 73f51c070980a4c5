#pragma once

#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "common/plan/kernel_stats.hpp"
#include "common/plan/params.hpp"
#include "common/plan/plan.hpp"
#include "common/result/fact.hpp"
#include "common/timing/statistics.hpp"

namespace lanewise {

// What one side did with a plan.
struct ObservedSide {
  Api api;
  std::span<const Buffer> buffers;
  std::span<const std::vector<Data>> runs;
  std::vector<KernelStats> stats;
  std::optional<double> median_us;
  std::vector<Rounds> samples;  // if timed: the plan's, and then each control's

  template <class T>
  [[nodiscard]] std::span<const T> output(std::string_view name, std::size_t run = 0) const {
    return view_as<T>(*runs[run][index_of(buffers, name)]);
  }
};

// A case that passed its checks.
struct Observation {
  const Device& device;
  const Settings& params;
  std::vector<ObservedSide> sides;  // those that ran; never empty

  // For an output that the sides agree on.
  template <class T>
  [[nodiscard]] std::span<const T> output(std::string_view name) const {
    return sides.front().output<T>(name);
  }

  [[nodiscard]] i64 number(std::string_view param) const { return whole_number(params, param); }
};

}  // namespace lanewise
