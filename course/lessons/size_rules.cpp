#include "course/lessons/size_rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

namespace lanewise {
namespace {

struct Term {
  std::string text;
  std::function<i64(const SizeSample&)> at;
};

Term product_of(const Term& one, const Term& other) {
  return {one.text + " * " + other.text,
          [=](const SizeSample& sample) { return one.at(sample) * other.at(sample); }};
}

Term pieces_of(const Term& whole, const Term& piece) {
  return {fmt::format("ceil_div({}, {})", whole.text, piece.text),
          [=](const SizeSample& sample) { return ceil_div(whole.at(sample), piece.at(sample)); }};
}

Term constant_term(i64 number) {
  return {std::to_string(number), [=](const SizeSample&) { return number; }};
}

// The simplest come first. `fixed` is a size that is no param.
std::vector<Term> usual_terms(const Settings& sizes, i64 fixed) {
  constexpr i64 kLargestTile = 1 << 16;
  std::vector<Term> extents;
  for (const Setting& size : sizes) {
    extents.push_back({size.name, [name = size.name](const SizeSample& sample) {
                         return whole_number(sample.sizes, name);
                       }});
  }
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    for (std::size_t j = i; j < sizes.size(); ++j)
      extents.push_back(product_of(extents[i], extents[j]));
  }
  const Term width{"subgroup_size", [](const SizeSample& sample) { return i64{sample.width}; }};
  const Term mask_words = pieces_of(width, constant_term(kWarpLanes));
  std::vector<Term> terms = extents;
  terms.push_back(mask_words);
  extents.push_back(constant_term(fixed));
  for (const Term& extent : extents) {
    for (i64 tile = 2; tile <= kLargestTile; tile *= 2) {
      const Term tiles = pieces_of(extent, constant_term(tile));
      terms.insert(terms.end(), {tiles, product_of(tiles, tiles)});
    }
    terms.push_back(pieces_of(extent, width));
    terms.push_back(product_of(terms.back(), mask_words));
  }
  return terms;
}

// As factor * term + offset.
std::optional<std::string> rule_with(const Term& term, std::span<const u64> numbers,
                                     std::span<const SizeSample> samples) {
  const auto number = [&](std::size_t i) { return static_cast<i64>(numbers[i]); };
  const i64 first = term.at(samples.front());
  const auto other = std::ranges::find_if(
      samples, [&](const SizeSample& sample) { return term.at(sample) != first; });
  if (other == samples.end()) return std::nullopt;
  const i64 factor = (number(other - samples.begin()) - number(0)) / (term.at(*other) - first);
  const i64 offset = number(0) - factor * first;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (factor * term.at(samples[i]) + offset != number(i)) return std::nullopt;
  }
  return (factor == 1 ? "" : fmt::format("{} * ", factor)) + term.text +
         (offset == 0 ? "" : fmt::format(" {} {}", offset < 0 ? '-' : '+', std::abs(offset)));
}

}  // namespace

std::vector<SizeSample> size_samples(const Settings& declared, std::optional<u32> width) {
  std::vector<SizeSample> samples{{declared, width.value_or(kWarpLanes)}};
  if (!width) {
    for (const u32 lanes : kPortableWidths) samples.push_back({declared, lanes});
  }
  u32 lanes = kMostLanes;
  for (const auto& [name, most] : declared) {
    for (i64 power = 1; power < 4 * std::get<i64>(most); power *= 2) {
      lanes = lanes == kPortableWidths.front() ? kMostLanes : lanes / 2;
      for (const i64 size : {power, power + 1})
        samples.push_back({with(declared, {{name, size}}), width.value_or(lanes)});
    }
  }
  return samples;
}

std::optional<std::string> rule_for(std::span<const u64> numbers,
                                    std::span<const SizeSample> samples) {
  const auto narrowest = std::ranges::min_element(samples, {}, &SizeSample::width);
  const auto threads = static_cast<i64>(numbers[narrowest - samples.begin()] * narrowest->width);
  for (const Term& term : usual_terms(samples.front().sizes, threads)) {
    if (auto rule = rule_with(term, numbers, samples)) return rule;
  }
  return std::nullopt;
}

}  // namespace lanewise
