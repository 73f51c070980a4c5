#include "verify/search/rounding_doubt.hpp"

#include <cmath>

#include "verify/variations/float_doubt.hpp"

namespace lanewise {
namespace {

std::optional<long double> finite_value(const Excerpt& version, ElementType type, u64 index) {
  const auto bytes = version.element(index, type.size);
  if (bytes.empty()) return std::nullopt;
  const long double value = Element::at(type, bytes, 0).value();
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

long double movement_of(std::span<const Excerpt> versions, ElementType type, u64 index) {
  std::vector<long double> values;
  for (const Excerpt& version : versions) {
    if (const auto value = finite_value(version, type, index)) values.push_back(*value);
  }
  if (values.empty()) return 0;
  std::ranges::sort(values);
  return spread_without_jump(values);
}

}  // namespace

const std::vector<std::unique_ptr<SimulatedRun>>& RoundingDoubt::jittered() {
  constexpr u64 kRuns = 6;
  if (jittered_) return *jittered_;
  jittered_.emplace();
  for (u64 run = 1; run <= kRuns && !inputs_.empty(); ++run) {
    Simulation simulation = run_.varied(run_.simulation().options.variation);
    simulation.sides = run_.simulation().sides;
    simulation.budget_as_written.reset();
    simulation.options.records_comparisons = false;
    simulation.request.run_reference = false;
    for (const RandomInput& input : inputs_) simulation.request.patterns[input.buffer].jitter = run;
    simulation.plan.reset();
    jittered_->push_back(std::make_unique<SimulatedRun>(std::move(simulation)));
  }
  return *jittered_;
}

ElementFilter RoundingDoubt::could_round_to(Api api, std::size_t buffer, const Excerpt& other) {
  constexpr long double kWidening = 8;
  const Buffer& held = run_.plan().buffers[buffer];
  if (!held.type.is_float() || held.rule.is_exact() || !is_elementwise(held.rule)) return {};
  std::vector<Excerpt> all{run_.run().side(api)->output(buffer)};
  for (const auto& run : jittered()) {
    if (const CheckedWorkload* side = run->run().side(api)) all.push_back(side->output(buffer));
  }
  return [versions = std::move(all), other, type = held.type](std::size_t i) {
    const auto ours = finite_value(versions.front(), type, i);
    const auto theirs = finite_value(other, type, i);
    return ours && theirs &&
           std::fabs(*ours - *theirs) <= kWidening * movement_of(versions, type, i);
  };
}

}  // namespace lanewise
