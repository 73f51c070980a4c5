#include "common/timing/statistics.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "common/data/random.hpp"
#include "common/timing/student.hpp"

namespace lanewise {
namespace {

constexpr std::size_t kResamples = 400;

// Samples sorted once, so that a quantile with any weight for each round is a single scan.
class SortedSamples {
 public:
  explicit SortedSamples(const Rounds& rounds) : rounds_(rounds.size()) {
    for (std::size_t round = 0; round < rounds.size(); ++round) {
      for (const double value : rounds[round]) samples_.push_back({value, round});
    }
    std::ranges::sort(samples_, {}, &Sample::value);
  }

  // Each distinct value stands at the middle of the ranks that it holds; interpolates between them.
  [[nodiscard]] double quantile(double fraction, std::span<const double> weights) const {
    double total = 0;
    for (const Sample& sample : samples_) total += weights[sample.round];
    const double target = fraction * total;
    double below = 0;
    double last_value = 0;
    double last_rank = 0;
    for (std::size_t i = 0; i < samples_.size();) {
      const double value = samples_[i].value;
      double tied = 0;
      for (; i < samples_.size() && samples_[i].value == value; ++i)
        tied += weights[samples_[i].round];
      if (tied == 0) continue;
      const double rank = below + tied / 2;
      if (rank >= target) {
        if (below == 0) return value;
        return std::lerp(last_value, value, (target - last_rank) / (rank - last_rank));
      }
      below += tied;
      last_value = value;
      last_rank = rank;
    }
    return last_value;
  }

  [[nodiscard]] double quantile(double fraction) const {
    return quantile(fraction, std::vector<double>(rounds_, 1));
  }

  [[nodiscard]] std::size_t size() const { return samples_.size(); }

 private:
  struct Sample {
    double value;
    std::size_t round;
  };

  std::size_t rounds_;
  std::vector<Sample> samples_;
};

// A t interval on the log scale, from the bootstrap's standard error. Bootstrap percentiles would
// be too narrow for a dozen rounds.
template <class Statistic>
Interval bootstrap(std::size_t rounds, const Statistic& statistic) {
  std::vector<double> weights(rounds, 1);
  const double value = statistic(weights);
  const RandomStream random(0, "bootstrap");
  double squares = 0;
  for (std::size_t resample = 0; resample < kResamples; ++resample) {
    std::ranges::fill(weights, 0);
    for (std::size_t pick = 0; pick < rounds; ++pick) {
      const i64 round = random[resample * rounds + pick].integer(0, static_cast<i64>(rounds) - 1);
      ++weights[static_cast<std::size_t>(round)];
    }
    squares += std::pow(std::log(statistic(weights) / value), 2);
  }
  const double degrees = std::max(1.0, static_cast<double>(rounds) - 1);
  const double error = std::sqrt(squares / kResamples * (degrees + 1) / degrees);
  const double factor = std::exp(t_critical(degrees) * error);
  return {value, value / factor, value * factor};
}

}  // namespace

double quantile(std::vector<double> samples, double fraction) {
  return SortedSamples({std::move(samples)}).quantile(fraction);
}

Summary summarise(const Rounds& rounds) {
  const SortedSamples sorted(rounds);
  return {sorted.quantile(0.5), sorted.quantile(0), sorted.quantile(0.75) - sorted.quantile(0.25),
          sorted.size()};
}

Interval median_interval(const Rounds& rounds) {
  return function_of_medians({&rounds, 1}, [](auto medians) { return medians[0]; });
}

Interval ratio_of_medians(const Rounds& numerator, const Rounds& denominator) {
  return function_of_medians(std::array{numerator, denominator},
                             [](auto medians) { return medians[0] / medians[1]; });
}

Interval function_of_medians(std::span<const Rounds> workloads,
                             const std::function<double(std::span<const double>)>& function) {
  const std::vector<SortedSamples> sorted(workloads.begin(), workloads.end());
  std::vector<double> medians(sorted.size());
  return bootstrap(workloads.front().size(), [&](const auto& weights) {
    for (std::size_t i = 0; i < sorted.size(); ++i) medians[i] = sorted[i].quantile(0.5, weights);
    return function(medians);
  });
}

}  // namespace lanewise
