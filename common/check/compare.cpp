#include "common/check/compare.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

namespace lanewise {
namespace {

using ByteSpan = std::span<const std::byte>;

// Calls `visit(index, a, b)` wherever the bits differ, and passes quickly over the rest.
template <class Visit>
void for_each_difference(ElementType type, ByteSpan a, ByteSpan b, const Visit& visit) {
  constexpr std::size_t kStride = 4096;
  const std::size_t size = std::min(a.size(), b.size());
  for (std::size_t at = 0; at < size; at += kStride) {
    const std::size_t length = std::min(kStride, size - at);
    if (same_bytes(a.subspan(at, length), b.subspan(at, length))) continue;
    for (std::size_t i = at / type.size; i < (at + length) / type.size; ++i) {
      const Element left = Element::at(type, a, i);
      const Element right = Element::at(type, b, i);
      if (left.bits != right.bits) visit(i, left, right);
    }
  }
}

// For two elements whose bits differ.
bool close_enough(const Rule& rule, Element actual, Element expected) {
  if (rule.is_exact()) return false;
  const long double got = actual.value();
  const long double wanted = expected.value();
  if (!std::isfinite(got) || !std::isfinite(wanted)) return std::isnan(got) && std::isnan(wanted);
  if (const auto* within = std::get_if<WithinUlp>(&rule.test)) {
    return ulp_distance(actual, expected) <= within->ulp;
  }
  const auto& within = std::get<WithinTolerance>(rule.test);
  return std::fabs(got - wanted) <= within.absolute + within.relative * std::fabs(wanted);
}

std::optional<Disagreement> compare_elements(const Rule& rule, ElementType type, ByteSpan actual,
                                             ByteSpan expected, const ElementFilter& ignored) {
  std::optional<Disagreement> found;
  for_each_difference(type, actual, expected, [&](std::size_t i, Element got, Element wanted) {
    if (close_enough(rule, got, wanted) || (ignored && ignored(i))) return;
    if (!found) found = {0, i, fmt::format("is {}, not {}", got.to_string(), wanted.to_string())};
    ++found->count;
  });
  return found;
}

std::optional<Disagreement> compare_as_sets(ElementType type, ByteSpan actual, ByteSpan expected,
                                            const ElementFilter& ignored) {
  std::vector<u64> pool(expected.size() / type.size);
  for (std::size_t i = 0; i < pool.size(); ++i) pool[i] = Element::at(type, expected, i).bits;
  std::ranges::sort(pool);

  std::vector<u32> taken(pool.size());  // at the first of each run of equal values
  std::optional<Disagreement> found;
  for (std::size_t i = 0; i < actual.size() / type.size; ++i) {
    if (ignored && ignored(i)) continue;
    const Element got = Element::at(type, actual, i);
    const auto run =
        static_cast<std::size_t>(std::ranges::lower_bound(pool, got.bits) - pool.begin());
    if (run < pool.size() && run + taken[run] < pool.size() && pool[run + taken[run]] == got.bits) {
      ++taken[run];
      continue;
    }
    if (!found)
      found = {0, i, fmt::format("is {}, which is one too many of that value", got.to_string())};
    ++found->count;
  }
  return found;
}

}  // namespace

std::optional<Disagreement> compare(const Rule& rule, ElementType type, ByteSpan actual,
                                    ByteSpan expected, const ElementFilter& ignored) {
  if (const auto* invariant = std::get_if<Invariant>(&rule.test)) {
    const auto violation = invariant->check(actual);
    if (!violation || (ignored && ignored(violation->index))) return std::nullopt;
    return Disagreement{1, violation->index, violation->message};
  }
  if (same_bytes(actual, expected)) return std::nullopt;
  if (std::holds_alternative<Permutation>(rule.test)) {
    return compare_as_sets(type, actual, expected, ignored);
  }
  return compare_elements(rule, type, actual, expected, ignored);
}

bool is_elementwise(const Rule& rule) {
  return !std::holds_alternative<Permutation>(rule.test) &&
         !std::holds_alternative<Invariant>(rule.test);
}

bool agree(const Rule& rule, Element actual, Element expected) {
  return actual.bits == expected.bits || close_enough(rule, actual, expected);
}

double worst_difference(ElementType type, ByteSpan a, ByteSpan b) {
  double worst = 0;
  for_each_difference(type, a, b, [&](std::size_t, Element left, Element right) {
    const auto difference = static_cast<double>(std::fabs(left.value() - right.value()));
    if (std::isfinite(difference)) worst = std::max(worst, difference);
  });
  return worst;
}

std::string describe(const Rule& rule) {
  if (const auto* within = std::get_if<WithinUlp>(&rule.test)) {
    return fmt::format("within {} ULP", within->ulp);
  }
  if (const auto* within = std::get_if<WithinTolerance>(&rule.test)) {
    if (within->relative == 0) return fmt::format("within {:.4g}", within->absolute);
    return fmt::format("within {:.4g} + {:.4g} of the value", within->absolute, within->relative);
  }
  if (const auto* invariant = std::get_if<Invariant>(&rule.test)) return invariant->statement;
  return rule.is_exact() ? "bit for bit" : "the same values in any order";
}

bool same_bytes(ByteSpan a, ByteSpan b) {
  return a.size() == b.size() &&
         (a.empty() || a.data() == b.data() || std::memcmp(a.data(), b.data(), a.size()) == 0);
}

}  // namespace lanewise
