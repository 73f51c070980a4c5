#include "verify/variations/float_doubt.hpp"

#include <cmath>

#include "verify/variations/choices.hpp"

namespace lanewise {
namespace {

using Versions = std::vector<Excerpt>;

bool has_float_choices(const SimulatedRun& run, Api api) {
  return run.insight(api) != nullptr && run.insight(api)->has_float_choices;
}

bool has_atomics(const SimulatedRun& run) {
  return std::ranges::any_of(kApis, [&](Api api) { return run.insight(api)->has_atomics; });
}

// Only the values of such a run count, so the kernel is not run as written.
Simulation with_floats(const SimulatedRun& run, FloatChoices floats, PerApi<bool> sides) {
  Variation variation = run.simulation().options.variation;
  variation.floats = floats;
  Simulation simulation = run.varied(variation);
  simulation.sides = sides;
  simulation.budget_as_written.reset();
  simulation.options.records_comparisons = false;
  return simulation;
}

std::vector<Element> values_in(const Versions& versions, const Scalar& scalar, u64 index) {
  std::vector<Element> values;
  for (const Excerpt& version : versions) {
    const auto bytes = version.element(index, scalar.stride);
    if (!bytes.empty()) values.push_back(scalar.in(bytes, 0));
  }
  return values;
}

struct Reach {
  long double low = 0;
  long double high = 0;
};

// A few runs show only some of what small errors add up to, so their spread is widened. The largest
// step between two values is not: it may be a jump, as where round() meets a tie.
std::optional<Reach> reach_of(std::span<const Element> elements) {
  constexpr long double kWidening = 16;
  std::vector<long double> values;
  for (const Element& element : elements) {
    if (std::isfinite(element.value())) values.push_back(element.value());
  }
  if (values.empty()) return std::nullopt;
  std::ranges::sort(values);
  const long double more =
      elements.front().type.is_float() ? kWidening * spread_without_jump(values) : 0;
  return Reach{values.front() - more, values.back() + more};
}

// Whether some value that one party could have agrees with some value that the other could.
bool could_agree(const Rule& rule, std::span<const Element> ours, std::span<const Element> theirs,
                 u64 last_bits) {
  for (const Element& a : ours) {
    if (std::ranges::any_of(theirs, [&](const Element& b) { return agree(rule, a, b); }))
      return true;
  }
  const auto one = reach_of(ours);
  const auto other = reach_of(theirs);
  if (!one || !other) return false;
  if (one->low <= other->high && other->low <= one->high) return true;
  const bool is_below = one->high < other->low;
  const ElementType type = ours.front().type;
  const auto a = Element::nearest(type, is_below ? one->high : one->low);
  const auto b = Element::nearest(type, is_below ? other->low : other->high);
  return a && b &&
         (agree(rule, *a, *b) ||
          (type.is_float() && type.size >= sizeof(float) && ulp_distance(*a, *b) < last_bits));
}

bool varies(const Buffer& buffer, const Versions& versions) {
  return std::ranges::any_of(versions, [&](const Excerpt& version) {
    return compare({}, buffer.type, version, versions.front()).has_value();
  });
}

ElementFilter doubtful_elements(const Buffer& buffer, Versions ours, Versions theirs) {
  // In so few runs an element's errors can cancel by chance, and hide that its last bits vary.
  constexpr u64 kLastBits = 16;
  if (!varies(buffer, ours) && !varies(buffer, theirs)) return {};
  std::vector<Scalar> scalars{{buffer.type, buffer.type.size}};
  if (buffer.type.record != nullptr) scalars = buffer.type.record->scalars;
  return [&buffer, parts = std::move(scalars), one = std::move(ours),
          other = std::move(theirs)](std::size_t i) {
    return std::ranges::all_of(parts, [&](const Scalar& scalar) {
      return could_agree(buffer.rule.of_field(scalar.field), values_in(one, scalar, i),
                         values_in(other, scalar, i), kLastBits);
    });
  };
}

}  // namespace

const std::vector<std::unique_ptr<SimulatedRun>>& FloatDoubt::others() {
  if (others_) return *others_;
  others_.emplace();
  if (!has_float_choices(run_, Api::cuda) && !has_float_choices(run_, Api::vulkan)) return *others_;
  const PerApi<bool> sides{run_.insight(Api::cuda) != nullptr,
                           run_.insight(Api::vulkan) != nullptr};
  for (const FloatChoices& floats : float_doubts())
    others_->push_back(std::make_unique<SimulatedRun>(with_floats(run_, floats, sides)));
  return *others_;
}

std::vector<Excerpt> FloatDoubt::versions(Api api, std::size_t buffer) {
  if (run_.run().side(api) == nullptr) return {};
  Versions all{run_.run().side(api)->output(buffer)};
  for (const auto& other : others()) {
    if (const CheckedWorkload* side = other->run().side(api)) all.push_back(side->output(buffer));
  }
  return all;
}

std::optional<Finding> FloatDoubt::certain_part(const Finding& finding, const Excuses& also) {
  const Api api = finding.side.value();
  const std::size_t b = index_of(run_.plan().buffers, finding.buffer);
  const Buffer& buffer = run_.plan().buffers[b];
  if (!is_elementwise(buffer.rule) || !buffer.valid.empty()) {
    // Its elements have no fixed places, so only a run that is right throughout excuses it.
    for (const auto& other : others()) {
      const Result result = other->run().result();
      if (result.gaps.empty() && result.findings.empty()) return std::nullopt;
    }
    if (!is_elementwise(buffer.rule) || !finding.index) return finding;
  }
  const ElementFilter doubtful =
      either_of(doubtful_elements(
                    buffer, versions(api, b),
                    buffer.expected ? Versions{Excerpt(buffer.expected)} : versions(Api::cuda, b)),
                also ? also(b) : nullptr);
  return doubtful ? run_.run().difference(api, b, doubtful) : finding;
}

void FloatDoubt::keep_certain(std::vector<Finding>& findings, const Excuses& also) {
  const auto is_difference = [](const Finding& finding) {
    return finding.kind == FindingKind::differs;
  };
  if (!std::ranges::all_of(findings, is_difference)) return;
  for (const Finding& finding : std::exchange(findings, {})) {
    if (auto certain = certain_part(finding, also)) findings.push_back(*std::move(certain));
  }
}

ElementFilter FloatDoubt::could_give(std::size_t buffer, const Excerpt& output) {
  const Buffer& held = run_.plan().buffers[buffer];
  if (!is_elementwise(held.rule)) return {};
  Versions all = versions(Api::cuda, buffer);
  std::ranges::move(versions(Api::vulkan, buffer), std::back_inserter(all));
  return doubtful_elements(held, {output}, std::move(all));
}

long double spread_without_jump(std::span<const long double> sorted) {
  long double jump = 0;
  for (std::size_t i = 1; i < sorted.size(); ++i) jump = std::max(jump, sorted[i] - sorted[i - 1]);
  return sorted.back() - sorted.front() - jump;
}

ElementFilter either_of(ElementFilter one, ElementFilter other) {
  if (!one || !other) return one ? std::move(one) : std::move(other);
  return [first = std::move(one), second = std::move(other)](std::size_t i) {
    return first(i) || second(i);
  };
}

bool approximation_could_break(const SimulatedRun& run) {
  const bool is_pair = !run.simulation().request.pair.empty();
  const PerApi<bool> sides{is_pair && has_float_choices(run, Api::cuda),
                           has_float_choices(run, Api::vulkan)};
  if (!sides.cuda && !sides.vulkan) return false;
  FloatChoices floats = float_doubts().front();
  floats.cancels = true;
  Simulation simulation = with_floats(run, floats, sides);
  simulation.budget_as_written = 0;
  // A lone launch gives its outputs block by block, so a part of it shows what they rest on.
  if (const auto& passes = run.plan().passes;
      is_pair && passes.size() == 1 && run.sample() == nullptr &&
      simulation.options.samples_blocks && !has_atomics(run)) {
    constexpr u64 kThreads = 1 << 16;
    simulation.options.most_blocks = ceil_div(kThreads, passes.front().cuda->block.volume());
  }
  const SimulatedRun other(std::move(simulation));

  const auto outputs = [&](const SimulatedRun& of, Api api) {
    return snapshot_of(run.plan(), *of.run().side(api), run.width());
  };
  return std::ranges::any_of(kApis, [&](Api api) {
    if (other.run().side(api) == nullptr) return false;
    // The sides of that run are not held to each other: both may err alike, or apart.
    const auto is_own = [&](const Finding& finding) {
      return finding.kind != FindingKind::differs ||
             run.plan().buffers[index_of(run.plan().buffers, finding.buffer)].expected;
    };
    const Api peer = api == Api::cuda ? Api::vulkan : Api::cuda;
    return std::ranges::any_of(other.run().side(api)->findings(), is_own) ||
           !differences(run.plan(), outputs(other, api), outputs(run, peer), FindingKind::differs)
                .empty();
  });
}

}  // namespace lanewise
