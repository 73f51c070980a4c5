#include "course/exercises/ops/cost.hpp"

#include <array>
#include <cmath>

namespace lanewise::ops {
namespace {

// The order in which a side's plans are timed.
enum Timed : std::size_t { kChain, kDoubleChain, kLoop, kDoubleLoop, kTimedPlans };

// What doubling the chain adds, less what doubling the loop adds. Launch and set-up cancel.
double net_us(std::span<const double> medians) {
  return (medians[kDoubleChain] - medians[kChain]) - (medians[kDoubleLoop] - medians[kLoop]);
}

// Near enough to 2 for the cost to be believed.
bool has_doubled(double doubling) { return std::abs(doubling - 2) <= 0.25; }

}  // namespace

Facts cost_facts(const Observation& seen, double operations) {
  Facts costs;
  Facts doublings;
  std::vector<Rounds> measurable;
  bool doubles = true;
  for (const ObservedSide& side : seen.sides) {
    if (side.samples.empty()) return {};
    std::vector<double> medians;
    medians.reserve(side.samples.size());
    for (const Rounds& rounds : side.samples) medians.push_back(summarise(rounds).median_us);
    costs.push_back(fact("ns_per_op", 1000 * net_us(medians) / operations, side.api));
    const double fixed = 2 * medians[kLoop] - medians[kDoubleLoop];
    const double doubling = (medians[kDoubleChain] - fixed) / (medians[kChain] - fixed);
    doublings.push_back(fact("doubling", doubling, side.api));
    doubles = doubles && has_doubled(doubling);
    if (net_us(medians) > 0.05 * medians[kChain])
      measurable.insert(measurable.end(), side.samples.begin(), side.samples.end());
  }
  if (measurable.size() ==
      2 * kTimedPlans) {  // A ratio of differences that are lost in noise means nothing.
    const Interval ratio = function_of_medians(measurable, [](auto medians) {
      return std::abs(net_us(medians.subspan(kTimedPlans)) / net_us(medians));
    });
    costs.push_back(fact("op_ratio", ratio.value));
    costs.push_back(list_fact("op_ratio_interval", std::array{ratio.low, ratio.high}));
  }
  costs.insert(costs.end(), doublings.begin(), doublings.end());
  if (!doubles)
    costs.push_back(fact(
        "caution", std::string("the time did not double with the chain, so the cost is in doubt")));
  return costs;
}

UnitCost read_cost(const Facts& facts) {
  UnitCost cost;
  for (const Api api : kApis) {
    if (!std::ranges::all_of(numbers_in(facts, "doubling", api), has_doubled)) {
      return {.in_doubt = true};
    }
    const std::vector<double> nanoseconds = numbers_in(facts, "ns_per_op", api);
    if (nanoseconds.size() == 1) cost.nanoseconds[api] = nanoseconds[0];
  }
  const std::vector<double> value = numbers_in(facts, "op_ratio");
  const std::vector<double> ends = numbers_in(facts, "op_ratio_interval");
  if (value.size() != 1 || ends.size() != 2) return cost;
  const Interval ratio{value[0], ends[0], ends[1]};
  if (ratio.low > 0 && ratio.holds(ratio.value)) cost.ratio = ratio;
  return cost;
}

}  // namespace lanewise::ops
