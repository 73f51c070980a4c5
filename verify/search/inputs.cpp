#include "verify/search/inputs.hpp"

#include "verify/pair/scope.hpp"

namespace lanewise {

bool RandomInput::suits(InputPattern::Kind kind) const {
  return std::ranges::any_of(fields, [&](const std::optional<NumberRange>& range) {
    if (!range || range->low == range->high) return false;
    if (kind == InputPattern::Kind::lowest) return range->low < 0;  // Otherwise it is `zeros`.
    if (kind == InputPattern::Kind::highest) return range->high > 0;
    const bool takes_a_sign =
        kind == InputPattern::Kind::negative || kind == InputPattern::Kind::positive;
    return !takes_a_sign || (range->low < 0 && range->high > 0);
  });
}

std::vector<RandomInput> random_inputs(const Manifest& manifest, const Case& request) {
  const Scope scope(manifest, request.chosen, kWarpLanes);
  std::vector<RandomInput> inputs;
  for (const BufferSpec& spec : manifest.buffers) {
    if (!spec.is_seeded() || request.inputs.contains(spec.name)) continue;
    inputs.push_back(
        {spec.name, Filler(*spec.fill, spec.type, scope.values(), {0, ""}).random_ranges()});
  }
  return inputs;
}

std::vector<InputPattern::Kind> plain_pattern_kinds() {
  std::vector<InputPattern::Kind> kinds;
  for (int kind = 0; kind <= static_cast<int>(InputPattern::Kind::random); ++kind)
    kinds.push_back(InputPattern::Kind{kind});
  return kinds;
}

std::vector<Case> with_each_pattern(const Case& base, std::span<const RandomInput> inputs) {
  std::vector<Case> cases;
  for (const InputPattern::Kind kind : plain_pattern_kinds()) {
    Case made = base;
    for (const RandomInput& input : inputs) {
      if (input.suits(kind)) made.patterns[input.buffer] = {.kind = kind, .seed = 1};
    }
    if (!made.patterns.empty()) cases.push_back(std::move(made));
  }
  return cases;
}

}  // namespace lanewise
