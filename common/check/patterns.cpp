#include "common/check/patterns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "common/check/compare.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

using Pattern = std::optional<std::string>;

bool all_wrong_ones(const Discrepancy& found, const std::function<bool(Element, Element)>& hold) {
  for (std::size_t i = 0; i < found.wrong.size(); ++i) {
    if (found.wrong[i] && !hold(Element::at(found.type, *found.actual.data(), i),
                                Element::at(found.type, *found.standard.data(), i))) {
      return false;
    }
  }
  return true;
}

Pattern suffix(const Discrepancy& found) {
  const auto begin = std::find(found.wrong.begin(), found.wrong.end(), true);
  const auto first = static_cast<std::size_t>(begin - found.wrong.begin());
  const std::size_t length = found.wrong.size() - first;
  if (first == 0 || std::find(begin, found.wrong.end(), false) != found.wrong.end()) return {};
  const u64 per_block = found.threads ? found.threads->elements_per_block : 0;
  if (first == per_block && length > per_block) return "every element past the first block";
  if (length <= std::max(per_block, found.wrong.size() / 8)) {
    return fmt::format("only the tail: the last {}",
                       length == 1 ? "element" : plural(length, "element"));
  }
  return fmt::format("every element from {} on", first);
}

// Some lanes are never wrong, and each of the others is wrong in most warps.
Pattern certain_lanes(const Discrepancy& found) {
  constexpr u64 kFewestWarps = 3;
  if (!found.threads || !found.threads->has_lanes()) return {};
  std::vector<u64> seen(found.threads->width);
  std::vector<u64> wrong(seen.size());
  for (std::size_t i = 0; i < found.wrong.size(); ++i) {
    ++seen[found.threads->lane(i)];
    if (found.wrong[i]) ++wrong[found.threads->lane(i)];
  }
  std::vector<u64> lanes;
  bool any_right = false;
  for (u64 lane = 0; lane < seen.size(); ++lane) {
    any_right = any_right || (wrong[lane] == 0 && seen[lane] > 0);
    if (wrong[lane] == 0) continue;
    if (wrong[lane] < kFewestWarps || 4 * wrong[lane] < 3 * seen[lane]) return {};
    lanes.push_back(lane);
  }
  if (!any_right) return {};
  return fmt::format("only lane{} {} of {}", lanes.size() == 1 ? "" : "s", as_ranges(lanes),
                     seen.size());
}

bool is_shifted_by(const Discrepancy& found, i64 shift) {
  constexpr std::size_t kFewestMatches = 8;  // Fewer could be chance.
  const auto count = static_cast<i64>(found.wrong.size());
  std::size_t matches = 0;
  for (i64 i = std::max<i64>(0, -shift); i < std::min(count, count - shift); ++i) {
    if (!std::ranges::equal(found.actual.element(i, found.type.size),
                            found.standard.element(i + shift, found.type.size))) {
      return false;
    }
    if (found.wrong[i]) ++matches;
  }
  return matches >= std::max(kFewestMatches, found.wrong.size() / 4);
}

Pattern shift(const Discrepancy& found) {
  constexpr std::size_t kFarthest = 1024;
  // With few wrong elements there is no shift, and looking would take a whole pass for each.
  const auto wrong =
      static_cast<std::size_t>(std::count(found.wrong.begin(), found.wrong.end(), true));
  if (wrong < found.wrong.size() / 4) return {};
  for (i64 by = 1; by <= static_cast<i64>(std::min(kFarthest, found.wrong.size() / 2)); ++by) {
    for (const i64 signed_by : {by, -by}) {
      if (!is_shifted_by(found, signed_by)) continue;
      return fmt::format("shifted by {0}: element i holds what element i {1} {0} should", by,
                         signed_by > 0 ? '+' : '-');
    }
  }
  return {};
}

bool is_denormal(Element element) {
  const int least_exponent = element.type.format().least_exponent();
  return element.value() != 0 && std::fabs(element.value()) < std::ldexp(1.0L, least_exponent);
}

// Rounding errs either way, so many differences that all point one way have another cause.
Pattern truncation(const Discrepancy& found) {
  constexpr std::size_t kFewest = 12;
  const auto wrong =
      static_cast<std::size_t>(std::count(found.wrong.begin(), found.wrong.end(), true));
  const bool is_off_by_one = !found.type.is_float() && wrong > found.wrong.size() / 10 * 9;
  if (found.type.record != nullptr || wrong < kFewest || is_off_by_one) return {};
  const auto is_cut = [](Element cut, Element rounded) {
    return std::fabs(cut.value()) < std::fabs(rounded.value()) &&
           (cut.type.is_float() ? ulp_distance(cut, rounded) == 1
                                : std::fabs(cut.value() - rounded.value()) == 1);
  };
  if (all_wrong_ones(found, is_cut))
    return "every difference is one step toward zero: truncation in place of rounding";
  if (all_wrong_ones(found, [&](Element a, Element b) { return is_cut(b, a); }))
    return "every difference is one step away from zero: rounding in place of truncation";
  return {};
}

// The median, among up to a thousand elements.
long double typical_size(const Discrepancy& found) {
  constexpr std::size_t kLookedAt = 1000;
  std::vector<long double> sizes{0};
  for (std::size_t i = 0; i < found.wrong.size(); i += 1 + found.wrong.size() / kLookedAt) {
    const long double value = Element::at(found.type, *found.standard.data(), i).value();
    if (std::isfinite(value)) sizes.push_back(std::fabs(value));
  }
  std::ranges::sort(sizes);
  return sizes[sizes.size() / 2];
}

// Where terms cancel, a result has the error of its terms, which may be many of its own ULPs.
Pattern last_bits(const Discrepancy& found) {
  const u64 most = found.type.size == 1 ? 1 : found.type.size == 2 ? 3 : 15;
  const long double of_terms = std::ldexp(typical_size(found) * static_cast<long double>(most),
                                          -found.type.format().fraction_bits);
  u64 ulp = 0;
  long double absolute = 0;
  const bool holds = all_wrong_ones(found, [&](Element a, Element b) {
    const long double apart = std::fabs(a.value() - b.value());
    if (!std::isfinite(apart)) return false;
    if (ulp_distance(a, b) <= most) {
      ulp = std::max(ulp, ulp_distance(a, b));
    } else {
      absolute = std::max(absolute, apart);
    }
    return absolute <= of_terms;
  });
  if (!holds) return {};
  constexpr double kPastRounding = 1.05;  // so that two digits are never too little
  const bool cancels = absolute > 0;
  return fmt::format(
      "only the last bits, {0} ULP at most{1}, as from another order of operations, fusing or an "
      "approximate function; compare = {{ ulp = {0}{2} }} would allow it",
      ulp, cancels ? " but for results near zero" : "",
      cancels ? fmt::format(", atol = {:.1e}", static_cast<double>(absolute) * kPastRounding) : "");
}

Pattern float_kind(const Discrepancy& found) {
  if (!found.type.is_float()) return {};
  const auto all = [&](const auto& hold) { return all_wrong_ones(found, hold); };
  if (all([](Element a, Element b) { return a.value() == 0 && b.value() == 0; })) {
    return "only the sign of zero";
  }
  if (all([](Element a, Element b) { return std::isnan(a.value()) && std::isnan(b.value()); })) {
    return "only the bits of a NaN; compare = { ulp = 0 } lets any NaN match any other";
  }
  if (all([](Element a, Element b) { return std::isnan(a.value()) != std::isnan(b.value()); })) {
    return "NaN on one side, where the other has a number";
  }
  if (all([](Element a, Element b) {
        return (a.value() == 0 && is_denormal(b)) || (b.value() == 0 && is_denormal(a));
      })) {
    return "denormals flushed to zero";
  }
  return last_bits(found);
}

}  // namespace

std::vector<std::string> find_patterns(const Discrepancy& found) {
  std::vector<Pattern> tried;
  if (!found.actual.is_sample()) tried = {suffix(found), certain_lanes(found)};
  if (found.standard.data()) {
    if (!found.actual.is_sample()) tried.push_back(shift(found));
    const Pattern truncated = truncation(found);
    tried.push_back(truncated ? truncated : float_kind(found));
  }
  std::vector<std::string> patterns;
  for (const Pattern& pattern : tried) {
    if (pattern) patterns.push_back(*pattern);
  }
  return patterns;
}

}  // namespace lanewise
