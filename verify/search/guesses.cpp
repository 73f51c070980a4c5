#include "verify/search/guesses.hpp"

#include <bit>
#include <cmath>

namespace lanewise {
namespace {

bool is_within(const NumberRange& range, long double value) {
  return value >= range.low && value <= range.high;
}

void add_bits(const NumberRange& range, u64 bits, std::vector<Element>& values) {
  const Element value{range.type, bits & low_mask(8 * range.type.size)};
  if (is_within(range, value.value())) values.push_back(value);
}

// `own` is the operand that is taken to come from the value.
void guess_bits(const NumberRange& range, u64 bits, u64 own, u64 other,
                std::vector<Element>& values) {
  const u64 field = low_mask(std::bit_width(own | other));
  if ((bits & own) == own) add_bits(range, bits ^ own ^ other, values);
  // A short field lies somewhere in any number by chance.
  constexpr u64 kLeastField = 16;
  for (u64 shift = 1; own >= kLeastField && shift < 8 * range.type.size; ++shift) {
    if ((bits >> shift & field) == own) add_bits(range, bits ^ (own ^ other) << shift, values);
  }
}

}  // namespace

std::vector<Element> guesses_from(const NumberRange& range, Element value,
                                  const MetComparison& met) {
  std::vector<Element> values;
  const bool is_integer = !met.left.type.is_float();
  for (const auto& [own, other] : {std::pair(met.left, met.right), {met.right, met.left}}) {
    const long double moved = value.value() + (other.value() - own.value());
    if (is_integer && !range.type.is_float() && range.type.size <= own.type.size) {
      add_bits(range, value.bits + other.bits - own.bits, values);
    } else if (is_within(range, moved)) {
      values.push_back(range.nearest(moved));
    }
    if (is_integer) guess_bits(range, value.bits, own.bits, other.bits, values);
    // Where an operand is the value itself, the other way round is no more than noise.
    if (own.value() == value.value()) break;
  }
  return values;
}

std::optional<Element> root_between(const NumberRange& range, std::vector<Gauged> tried) {
  const auto secant = [](const Gauged& a, const Gauged& b) {
    return a.value - a.gap * (b.value - a.value) / (b.gap - a.gap);
  };
  const auto within = [&](long double value) {
    return is_within(range, value) ? std::optional(range.nearest(value)) : std::nullopt;
  };
  std::ranges::sort(tried, {}, &Gauged::value);
  std::optional<std::pair<Gauged, Gauged>> bracket;
  for (std::size_t i = 1; i < tried.size(); ++i) {
    const Gauged& a = tried[i - 1];
    const Gauged& b = tried[i];
    if ((a.gap < 0) == (b.gap < 0)) continue;
    if (!bracket || b.value - a.value < bracket->second.value - bracket->first.value)
      bracket = {a, b};
  }
  const auto is_new = [&](const std::optional<Element>& value) {
    return value && std::ranges::count(tried, value->value(), &Gauged::value) == 0;
  };
  // The two nearest misses are best where the gap is straight, and every third try halves.
  const bool halves = bracket && tried.size() % 3 == 0;
  std::ranges::stable_sort(tried, {}, [](const Gauged& each) { return std::fabs(each.gap); });
  for (std::size_t i = 1; i < tried.size() && !halves; ++i) {
    if (tried[i].gap == tried[0].gap) continue;
    if (const auto root = within(secant(tried[0], tried[i])); is_new(root)) return root;
    break;
  }
  if (!bracket) return std::nullopt;
  const auto middle = within((bracket->first.value + bracket->second.value) / 2);
  return is_new(middle) ? middle : std::nullopt;
}

std::vector<Element> neighbours_of(const NumberRange& range, Element value) {
  std::vector<Element> values;
  // Next to a float's zero lie denormals, which a GPU may flush.
  if (range.type.is_float() && value.value() == 0) return values;
  add_bits(range, value.bits - 1, values);
  add_bits(range, value.bits + 1, values);
  return values;
}

}  // namespace lanewise
