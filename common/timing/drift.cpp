#include "common/timing/drift.hpp"

#include <numeric>

#include "common/timing/student.hpp"

namespace lanewise {
namespace {

double mean_of(std::span<const double> values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

// Half the range in which 95% of further values would lie.
double reach_of(std::span<const double> values) {
  const double mean = mean_of(values);
  const auto degrees = static_cast<double>(values.size() - 1);
  double squares = 0;
  for (const double value : values) squares += std::pow(value - mean, 2);
  return t_critical(degrees) * std::sqrt(squares / degrees);
}

}  // namespace

Drift Drift::of(std::span<const double> short_us, std::span<const double> long_us) {
  return {reach_of(short_us), reach_of(long_us) / mean_of(long_us)};
}

double Drift::reach(double time_us) const {
  return std::hypot(share, std::log1p(fixed_us / time_us));
}

Interval widened(const Interval& sampled, double first_reach, double second_reach) {
  const double factor =
      std::exp(std::hypot(std::log(sampled.high / sampled.value), first_reach, second_reach));
  return {sampled.value, sampled.value / factor, sampled.value * factor};
}

}  // namespace lanewise
