#include "verify/variations/float_doubt.hpp"

#include "verify/variations/snapshot.hpp"

namespace lanewise {
namespace {

const Bytes& output_of(const SimulatedRun& run, Api api, std::size_t buffer) {
  return *run.run().side(api)->runs().front()[buffer];
}

Simulation with_floats(const SimulatedRun& run, FloatChoices floats) {
  Variation variation = run.simulation().options.variation;
  variation.floats = floats;
  return run.simulation().varied(variation);
}

// A few runs show only some of what the choices can do, so the spread that they show is widened.
bool explains(const SimulatedRun& run, const SimulatedRun& other, const Finding& finding) {
  constexpr double kWidening = 16;
  if (other.run().side(*finding.side) == nullptr) return false;
  if (!has_fault(other.run().result().findings, finding)) return true;
  const std::size_t b = index_of(run.plan().buffers, finding.buffer);
  const Buffer& buffer = run.plan().buffers[b];
  if (!is_elementwise(buffer.rule)) return false;

  double spread = 0;
  for (const Api api : kApis) {
    const bool has_a_part = api == finding.side || !buffer.expected;
    if (!has_a_part || other.run().side(api) == nullptr) continue;
    spread = std::max(spread, worst_difference(buffer.type, output_of(run, api, b),
                                               output_of(other, api, b), buffer.rule));
  }
  const Bytes& ours = output_of(run, *finding.side, b);
  const Bytes& standard = buffer.expected ? *buffer.expected : output_of(run, Api::cuda, b);
  return spread > 0 && ours.size() == standard.size() &&
         !compare({WithinTolerance{0, kWidening * spread}}, buffer.type, ours, standard);
}

}  // namespace

bool floats_could_explain(const SimulatedRun& run, std::span<const Finding> findings) {
  const auto has_choices = [&](Api api) {
    return run.insight(api) != nullptr && run.insight(api)->has_float_choices;
  };
  const auto is_difference = [](const Finding& finding) {
    return finding.kind == FindingKind::differs;
  };
  if (findings.empty() || !std::ranges::all_of(findings, is_difference) ||
      std::ranges::none_of(kApis, has_choices))
    return false;

  std::vector<Finding> unexplained(findings.begin(), findings.end());
  for (const FloatChoices floats :
       {FloatChoices{.approximates = true}, FloatChoices{.fuses = false}}) {
    Simulation simulation = with_floats(run, floats);
    simulation.sides = run.simulation().sides;
    const SimulatedRun other(std::move(simulation));
    std::erase_if(unexplained,
                  [&](const Finding& finding) { return explains(run, other, finding); });
    if (unexplained.empty()) return true;
  }
  return false;
}

bool approximation_could_break(const SimulatedRun& run) {
  if (run.insight(Api::vulkan) == nullptr || !run.insight(Api::vulkan)->has_float_choices)
    return false;
  const SimulatedRun other(with_floats(run, {.approximates = true, .cancels = true}));
  if (other.run().has_findings(Api::vulkan)) return true;
  return run.run().side(Api::cuda) != nullptr &&
         !differences(run.plan(),
                      snapshot_of(run.plan(), *other.run().side(Api::vulkan), run.width()),
                      snapshot_of(run.plan(), *run.run().side(Api::cuda), run.width()),
                      FindingKind::differs)
              .empty();
}

}  // namespace lanewise
