#include "verify/search/steering.hpp"

#include <cmath>

#include "common/lists.hpp"

namespace lanewise {
namespace {

constexpr u32 kEveryOutcome =
    MetComparison::kLess | MetComparison::kEqual | MetComparison::kGreater;

// Two that are near zero give a slope which does not wrap, and a random one shows which bits count.
std::vector<Element> first_probes(const NumberRange& range, const RandomStream& random) {
  const long double zero = range.nearest(0).value();
  const long double far = range.high - zero >= zero - range.low ? range.high : range.low;
  const long double step =
      range.type.is_float() ? (far - zero) / 8 : std::copysign(1.0L, far - zero);
  return {range.nearest(zero + step), range.nearest(zero + 2 * step),
          range.nearest(range.low + (range.high - range.low) * (random[0].bits * 0x1p-64L)),
          range.nearest(range.low), range.nearest(range.high)};
}

}  // namespace

Steering::Steering(const SizeSpace& sizes, std::span<const RandomInput> inputs, const Case& start)
    : sizes_(sizes) {
  for (const RandomInput& input : inputs) {
    for (std::size_t f = 0; f < input.fields.size(); ++f) {
      if (input.fields[f]) knobs_.push_back({input.buffer, f, *input.fields[f]});
    }
  }
  for (const ParamSpec* param : sizes.params())
    knobs_.push_back({param->name, std::nullopt, sizes.range(*param, start)});
  to_turn_.push_back({start});
}

std::vector<Case> Steering::next(std::size_t most) {
  if (std::exchange(has_new_hits_, false)) combine_hits();
  running_.clear();
  std::vector<Case> cases;
  for (std::deque<Probe>* queue : {&to_turn_, &to_edges_}) {
    for (; !queue->empty() && cases.size() < most; queue->pop_front())
      cases.push_back(running_.emplace_back(std::move(queue->front())).request);
  }
  return cases;
}

Steering::Need Steering::need_of(const MetComparison& met) const {
  const u32 seen = seen_.at(met.site);
  const u32 true_for = met.true_for & kEveryOutcome;
  const bool is_fixed = true_for == 0 || true_for == kEveryOutcome;  // a test for NaN
  if (is_fixed) return Need::none;
  if ((seen & true_for) == 0 || (seen & ~true_for) == 0) return Need::turn;
  return (seen & MetComparison::kEqual) == 0 ? Need::edge : Need::none;
}

void Steering::offer(std::size_t base, std::size_t knob, Element value, Need need) {
  if (!offered_.emplace(base, knob, value.bits).second) return;
  const Knob& turned = knobs_[knob];
  std::optional<Case> request = bases_[base].request;
  if (turned.field) {
    request->patterns[turned.name] = {
        .kind = InputPattern::Kind::given, .values = {value.bits}, .field = *turned.field};
  } else {
    request = sizes_.at(*request, {{turned.name, value.value()}});
    if (request) value = turned.range.nearest(magnitude_of(*find(request->params, turned.name)));
  }
  if (request) (need == Need::turn ? to_turn_ : to_edges_).push_back({*request, base, knob, value});
}

void Steering::add_base(const Probe& probe, std::span<const MetComparison> met) {
  constexpr std::size_t kMostBases = 8;
  if (bases_.size() == kMostBases) return;
  Base& base = bases_.emplace_back(Base{probe.request});
  for (const MetComparison& each : met) base.met[each.site] = each;
  for (std::size_t k = 0; k < knobs_.size(); ++k) {
    const Knob& knob = knobs_[k];
    if (k == probe.knob) continue;
    std::vector<Element> values = first_probes(knob.range, {probe.request.seed, knob.name});
    if (!knob.field) {  // A size near its own costs no more than it.
      const long double own = magnitude_of(*find(probe.request.params, knob.name));
      values = {knob.range.nearest(own * 7 / 8 - 1), knob.range.nearest(own + 1)};
    }
    for (const Element value : values) offer(bases_.size() - 1, k, value, Need::turn);
  }
}

void Steering::add_hit(Knob& knob, Element value) {
  constexpr std::size_t kMostHits = 6;
  if (std::ranges::count(knob.hits, value.bits) > 0) return;
  if (knob.hits.size() == kMostHits) knob.hits.erase(knob.hits.begin());
  knob.hits.push_back(value.bits);
  has_new_hits_ = true;
}

// `reached` gets the comparisons that no case had come to.
void Steering::note_outcomes(const Probe& probe, std::span<const MetComparison> met,
                             std::vector<MetComparison>& reached) {
  u32 news = 0;
  for (const MetComparison& each : met) {
    const auto [seen, is_new] = seen_.try_emplace(each.site, each.seen);
    if (is_new) reached.push_back(each);
    if (need_of(each) != Need::none) news |= each.seen & ~seen->second;
    seen->second |= each.seen;
  }
  if (!probe.knob || (news == 0 && reached.empty())) return;
  Knob& knob = knobs_[*probe.knob];
  add_hit(knob, probe.value);
  if ((news & MetComparison::kEqual) == 0) return;
  for (const Element next : neighbours_of(knob.range, probe.value))
    offer(probe.base, *probe.knob, next, Need::edge);
}

void Steering::follow_up(const Probe& probe, const MetComparison& met) {
  constexpr std::size_t kMostTries = 32;
  constexpr std::size_t kTriesWithGuesses = 3;
  const Need need = need_of(met);
  const std::map<u64, MetComparison>& before = bases_[probe.base].met;
  const auto usual = before.find(met.site);
  const bool ignores_the_knob = usual != before.end() && usual->second.left.bits == met.left.bits &&
                                usual->second.right.bits == met.right.bits;
  if (need == Need::none || ignores_the_knob) return;

  const NumberRange& range = knobs_[*probe.knob].range;
  std::vector<Gauged>& track = tracks_[{probe.base, *probe.knob, met.site}];
  track.push_back({probe.value.value(), met.left.value() - met.right.value()});
  if (track.size() > kMostTries || (track.size() == 2 && track[0].gap == track[1].gap)) return;
  if (const auto root = root_between(range, track)) offer(probe.base, *probe.knob, *root, need);
  if (track.size() != 1 && track.size() != kTriesWithGuesses) return;
  for (const Element guess : guesses_from(range, probe.value, met))
    offer(probe.base, *probe.knob, guess, need);
}

// Conditions on several elements, or on several inputs, then hold together here and there.
void Steering::combine_hits() {
  for (const auto kind : {InputPattern::Kind::sprinkled, InputPattern::Kind::given}) {
    Case request = bases_.front().request;
    SizeSpace::Wishes wishes;
    for (const Knob& knob : knobs_) {
      if (knob.hits.empty()) continue;
      if (knob.field) request.patterns[knob.name] = {kind, offered_.size(), knob.hits, *knob.field};
      if (!knob.field && kind == InputPattern::Kind::sprinkled)
        wishes[knob.name] = Element{knob.range.type, knob.hits.back()}.value();
    }
    if (request.patterns.empty()) return;
    to_turn_.push_front({sizes_.at(request, wishes).value_or(request)});
  }
}

// What guards it may be another element of the same input.
void Steering::add_operands_as_hits(const MetComparison& met) {
  if (need_of(met) != Need::turn) return;
  for (Knob& knob : knobs_) {
    for (const Element operand : {met.left, met.right}) {
      const Element nearest = knob.range.nearest(operand.value());
      if (knob.field && nearest.value() == operand.value()) add_hit(knob, nearest);
    }
  }
}

void Steering::learn(std::span<const std::vector<MetComparison>> met) {
  std::vector<std::vector<MetComparison>> reached(met.size());
  for (std::size_t i = 0; i < met.size(); ++i) note_outcomes(running_[i], met[i], reached[i]);

  for (std::size_t i = 0; i < met.size(); ++i) {
    const Probe& probe = running_[i];
    std::erase_if(reached[i],
                  [&](const MetComparison& each) { return need_of(each) == Need::none; });
    if (!bases_.empty()) {
      for (const MetComparison& each : reached[i]) add_operands_as_hits(each);
    }
    if (!reached[i].empty()) add_base(probe, met[i]);
    for (const MetComparison& each : met[i]) {
      if (probe.knob) follow_up(probe, each);
    }
  }
}

}  // namespace lanewise
