#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace lanewise {

// One workload's samples, in microseconds: a block of them from each round.
using Rounds = std::vector<std::vector<double>>;

// An estimate with its 95% interval.
struct Interval {
  double value = 0;
  double low = 0;
  double high = 0;

  [[nodiscard]] bool holds(double x) const { return low <= x && x <= high; }
  [[nodiscard]] double relative_half_width() const { return (high - low) / (2 * value); }
};

struct Summary {
  double median_us = 0;
  double min_us = 0;
  double iqr_us = 0;  // the spread: third quartile minus first
  std::size_t samples = 0;
};

// The usual interpolated quantile, except that tied samples count as spread around their value.
// Device clocks tick coarsely, and a plain median would jump by whole ticks.
double quantile(std::vector<double> samples, double fraction);

Summary summarise(const Rounds& rounds);

// The intervals come from resampling whole rounds, because samples within a block are not
// independent, and so that drift which hit both sides in one round cancels.
Interval median_interval(const Rounds& rounds);
Interval ratio_of_medians(const Rounds& numerator, const Rounds& denominator);

// As `ratio_of_medians`, for any positive function of the medians of workloads from one race.
Interval function_of_medians(std::span<const Rounds> workloads,
                             const std::function<double(std::span<const double>)>& function);

}  // namespace lanewise
