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
    if (found.wrong[i] && !hold(Element::at(found.type, found.actual, i),
                                Element::at(found.type, found.standard, i))) {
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
    const std::size_t size = found.type.size;
    if (!same_bytes(found.actual.subspan(i * size, size),
                    found.standard.subspan((i + shift) * size, size))) {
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
  const u64 last_bits = found.type.size == 1 ? 1 : found.type.size == 2 ? 3 : 15;
  u64 worst = 0;
  if (all([&](Element a, Element b) {
        worst = std::max(worst, ulp_distance(a, b));
        return std::isfinite(a.value()) && std::isfinite(b.value()) && worst <= last_bits;
      })) {
    return fmt::format(
        "only the last bits, {} ULP at most, as from another order of operations, fusing or an "
        "approximate function",
        worst);
  }
  return {};
}

}  // namespace

std::vector<std::string> find_patterns(const Discrepancy& found) {
  std::vector<Pattern> tried{suffix(found), certain_lanes(found)};
  if (!found.standard.empty()) tried.insert(tried.end(), {shift(found), float_kind(found)});
  std::vector<std::string> patterns;
  for (const Pattern& pattern : tried) {
    if (pattern) patterns.push_back(*pattern);
  }
  return patterns;
}

}  // namespace lanewise
