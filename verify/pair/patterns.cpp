// The inputs that random values never give.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/data/record.hpp"
#include "common/text.hpp"
#include "verify/pair/fill.hpp"

namespace lanewise {
namespace {

std::string_view words_for(InputPattern::Kind kind) {
  using enum InputPattern::Kind;
  switch (kind) {
    case zeros: return "all zeros";
    case runs_of_zeros: return "in runs of zeros";
    case ties: return "full of ties";
    case negative: return "all negative";
    case ends: return "at the ends of its range";
    case highest_last: return "highest in the last place";
    case lowest_first: return "lowest in the first place";
    case ascending: return "in rising order";
    case descending: return "in falling order";
    case highest: return "all at the top of its range";
    case lowest: return "all at the bottom of its range";
    case highest_first: return "highest in the first place";
    case lowest_last: return "lowest in the last place";
    case round: return "in round numbers";
    case positive: return "all positive";
    case mostly_zeros: return "mostly zeros";
    case tiny: return "all tiny";
    case random: return "drawn anew";
    case given: return "made of";
    case sprinkled: return "sprinkled with";
  }
  return {};
}

}  // namespace

Element NumberRange::nearest(long double value) const {
  return Element::nearest(type, std::clamp(type.is_float() ? value : std::round(value), low, high))
      .value();
}

std::vector<std::optional<NumberRange>> Filler::random_ranges() const {
  std::vector<std::optional<NumberRange>> ranges;
  ranges.reserve(fields_.size());
  for (const Filler& field : fields_) ranges.push_back(field.random_ranges().front());
  if (!fields_.empty()) return ranges;
  if (kind_ < FillSpec::Kind::random) return {std::nullopt};
  return {NumberRange{type_, low_, high_}};
}

void Filler::follow(const InputPattern& pattern, u64 count) {
  for (std::size_t f = 0; f < fields_.size(); ++f) {
    const u64 each = type_.record->fields[f].count();
    InputPattern own = pattern;
    own.first *= each;
    own.end = std::min(own.end, count) * each;
    if (!own.values.empty() && own.field != f) own.kind = InputPattern::Kind::random;
    fields_[f].follow(own, count * each);
  }
  if (!fields_.empty() || kind_ < FillSpec::Kind::random) return;
  pattern_ = pattern;
  numbers_ = count;
  if (pattern.seed != 0) random_ = RandomStream(random_[pattern.seed].bits, "pattern");
}

u64 Filler::nearest(long double value) const {
  return NumberRange{type_, low_, high_}.nearest(value).bits;
}

// `share` is from 0 up to 1. Each integer gets as much of it.
u64 Filler::between(long double low, long double high, long double share) const {
  return nearest(type_.is_float() ? low + (high - low) * share
                                  : std::floor(low + (high - low + 1) * share));
}

u64 Filler::patterned_at(std::size_t index) const {
  using enum InputPattern::Kind;
  const InputPattern& pattern = *pattern_;
  if (index < pattern.first || index >= pattern.end) return nearest(0);
  const u64 choice = random_[~index].bits;
  const long double share = random_[index].bits * 0x1p-64L;
  const long double zero = std::clamp(0.0L, low_, high_);
  const long double least_step = type_.is_float() ? 0 : 1;
  const auto with_extreme = [&](u64 place, long double extreme) {
    const long double margin = (high_ - low_) / 8;
    return index == place ? nearest(extreme) : between(low_ + margin, high_ - margin, share);
  };
  switch (pattern.kind) {
    case zeros: return nearest(0);
    case runs_of_zeros: {
      const u64 length = u64{4} << random_[~(index / 128)].bits % 5;
      return random_[(index + 3) / length + numbers_].bits % 2 == 0 ? nearest(0) : drawn_at(index);
    }
    case ties: return drawn_at(choice % 3);
    case negative: return between(low_, std::min(high_, -least_step), share);
    case positive: return between(std::max(low_, least_step), high_, share);
    case ends: return nearest(choice % 2 == 0 ? low_ : high_);
    case highest: return nearest(high_);
    case lowest: return nearest(low_);
    case highest_first: return with_extreme(0, high_);
    case highest_last: return with_extreme(numbers_ - 1, high_);
    case lowest_first: return with_extreme(0, low_);
    case lowest_last: return with_extreme(numbers_ - 1, low_);
    case ascending: return between(low_, high_, (index + share) / numbers_);
    case descending: return between(low_, high_, (numbers_ - 1 - index + share) / numbers_);
    case round:
      return type_.is_float() ? nearest(std::floor(2 * (low_ + (high_ - low_) * share) + 0.5L) / 2)
                              : between(std::max(low_, zero - 8), std::min(high_, zero + 8), share);
    case mostly_zeros: return choice % 16 == 0 ? drawn_at(index) : nearest(0);
    case tiny: return between(zero + (low_ - zero) / 1024, zero + (high_ - zero) / 1024, share);
    case sprinkled:
      if (choice % 4 != 0) break;
      [[fallthrough]];
    case given: return pattern.values[choice / 4 % pattern.values.size()];
    case random: break;
  }
  return drawn_at(index);
}

u64 Filler::jittered(u64 bits, std::size_t index) const {
  if (pattern_->jitter == 0 || !type_.is_float()) return bits;
  const FloatFormat& format = type_.format();
  const u64 magnitude = bits & ~format.sign_bit();
  if (magnitude == 0 || magnitude >= format.largest()) return bits;
  const u64 moved = bits + RandomStream(pattern_->jitter, "jitter")[index].bits % 3 - 1;
  return nearest(format.decode(moved));
}

std::string describe(const InputPattern& pattern, ElementType type) {
  std::string text(words_for(pattern.kind));
  std::vector<std::string> values;
  for (const u64 bits : pattern.values) {
    const ElementType own = type.record != nullptr ? type.record->fields[pattern.field].type : type;
    const std::string value = Element{own, bits}.to_string();
    values.push_back(value.substr(0, value.find(" (")));
  }
  if (!values.empty()) text += " " + join(values, " and ");
  if (pattern.end == InputPattern{}.end) return text;
  return pattern.first + 1 == pattern.end
             ? fmt::format("all zeros but for element {}", pattern.first)
             : fmt::format("{} from element {} to {}, and zeros elsewhere", text, pattern.first,
                           pattern.end - 1);
}

}  // namespace lanewise
