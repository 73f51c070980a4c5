#pragma once

#include "common/timing/statistics.hpp"

namespace lanewise {

// How far a time moves from one process to the next, at 95%. No sample of one process can show it.
struct Drift {
  double fixed_us = 0;
  double share = 0;

  // From the times of a short workload and of a long one, each in several processes.
  static Drift of(std::span<const double> short_us, std::span<const double> long_us);

  // For one time, on the log scale.
  [[nodiscard]] double reach(double time_us) const;
};

// A ratio's interval, with the reach of each of its two times added, so that it holds in another
// run.
Interval widened(const Interval& sampled, double first_reach, double second_reach);

}  // namespace lanewise
