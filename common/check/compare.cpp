#include "common/check/compare.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <vector>

#include "common/data/parallel.hpp"
#include "common/io/files.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

using ByteSpan = std::span<const std::byte>;

// Calls `visit(index, scalar, a, b)` for each number whose bits differ, in order, and passes
// quickly over the rest.
template <class Visit>
void for_each_difference(ElementType type, ByteSpan a, ByteSpan b, const Visit& visit) {
  const Scalar whole{type, type.size};
  const auto scalars =
      type.record != nullptr ? std::span(type.record->scalars) : std::span(&whole, 1);
  const std::size_t stride = round_up(std::size_t{4096}, type.size);
  const std::size_t size = std::min(a.size(), b.size());
  for (std::size_t at = 0; at < size; at += stride) {
    const std::size_t length = std::min(stride, size - at);
    if (same_bytes(a.subspan(at, length), b.subspan(at, length))) continue;
    for (std::size_t i = at / type.size; i < (at + length) / type.size; ++i) {
      for (const Scalar& scalar : scalars) {
        const Element left = scalar.in(a, i);
        const Element right = scalar.in(b, i);
        if (left.bits != right.bits) visit(i, scalar, left, right);
      }
    }
  }
}

// For two elements whose bits differ.
bool close_enough(const Rule& rule, Element actual, Element expected) {
  if (rule.is_exact() || rule.is_ignored()) return rule.is_ignored();
  const long double got = actual.value();
  const long double wanted = expected.value();
  if (!std::isfinite(got) || !std::isfinite(wanted)) return std::isnan(got) && std::isnan(wanted);
  if (const auto* within = std::get_if<WithinUlp>(&rule.test)) {
    return ulp_distance(actual, expected) <= within->ulp ||
           std::fabs(got - wanted) <= within->absolute;
  }
  const auto& within = std::get<WithinTolerance>(rule.test);
  return std::fabs(got - wanted) <= within.absolute + within.relative * std::fabs(wanted);
}

// Two buffers, cut alike, so that the cores can share a large comparison.
struct Pieces {
  static constexpr std::size_t kElements = std::size_t{1} << 16;

  ElementType type;
  ByteSpan a;
  ByteSpan b;

  [[nodiscard]] std::size_t count() const {
    return ceil_div(std::min(a.size(), b.size()), kElements * type.size);
  }

  template <class Visit>
  void for_each_difference_in(std::size_t piece, const Visit& visit) const {
    const auto part = [&](ByteSpan bytes) {
      bytes = bytes.subspan(piece * kElements * type.size);
      return bytes.first(std::min(bytes.size(), kElements * type.size));
    };
    for_each_difference(type, part(a), part(b), [&](std::size_t i, const auto&... numbers) {
      visit(piece * kElements + i, numbers...);
    });
  }
};

std::optional<Disagreement> compare_elements(const Rule& rule, ElementType type, ByteSpan actual,
                                             ByteSpan expected, const ElementFilter& ignored) {
  const Pieces pieces{type, actual, expected};
  // `ignored` is for one thread, so the others only rule out the pieces that agree.
  std::vector<u8> is_suspect(pieces.count(), 1);
  if (pieces.count() > 1 && !rule.is_exact()) {
    run_on_all_cores(pieces.count(), [&](std::size_t piece) {
      bool agrees = true;
      pieces.for_each_difference_in(
          piece, [&](std::size_t, const Scalar& scalar, Element got, Element wanted) {
            agrees = agrees && close_enough(rule.of_field(scalar.field), got, wanted);
          });
      is_suspect[piece] = agrees ? 0 : 1;
    });
  }

  std::optional<Disagreement> found;
  std::size_t last = 0;
  const auto judge = [&](std::size_t i, const Scalar& scalar, Element got, Element wanted) {
    if (close_enough(rule.of_field(scalar.field), got, wanted) || (ignored && ignored(i))) return;
    if (!found) {
      found = {1, i, fmt::format("is {}, not {}", got.to_string(), wanted.to_string()),
               scalar.name};
    } else if (i != last) {
      ++found->count;
    }
    last = i;
  };
  for (std::size_t piece = 0; piece < pieces.count(); ++piece) {
    if (is_suspect[piece] != 0) pieces.for_each_difference_in(piece, judge);
  }
  return found;
}

// `key_of(bytes, index)` stands for an element's bits.
template <class KeyOf>
std::optional<Disagreement> compare_as_sets(ElementType type, ByteSpan actual, ByteSpan expected,
                                            const ElementFilter& ignored, const KeyOf& key_of) {
  std::vector<decltype(key_of(actual, 0))> pool(expected.size() / type.size);
  for (std::size_t i = 0; i < pool.size(); ++i) pool[i] = key_of(expected, i);
  std::ranges::sort(pool);

  std::vector<u32> taken(pool.size());  // at the first of each run of equal values
  std::optional<Disagreement> found;
  for (std::size_t i = 0; i < actual.size() / type.size; ++i) {
    if (ignored && ignored(i)) continue;
    const auto got = key_of(actual, i);
    const auto run = static_cast<std::size_t>(std::ranges::lower_bound(pool, got) - pool.begin());
    if (run < pool.size() && run + taken[run] < pool.size() && pool[run + taken[run]] == got) {
      ++taken[run];
      continue;
    }
    if (!found) {
      found = {0, i,
               fmt::format(
                   "is {}, which is one too many of that value",
                   type.record != nullptr ? "a record" : Element::at(type, actual, i).to_string())};
    }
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
  if (is_elementwise(rule)) return compare_elements(rule, type, actual, expected, ignored);
  if (type.record != nullptr) {
    return compare_as_sets(type, actual, expected, ignored, [&](ByteSpan bytes, std::size_t i) {
      return text_of(bytes.subspan(i * type.size, type.size));
    });
  }
  return compare_as_sets(type, actual, expected, ignored, [&](ByteSpan bytes, std::size_t i) {
    return Element::at(type, bytes, i).bits;
  });
}

std::optional<Disagreement> compare(const Rule& rule, ElementType type, const Excerpt& actual,
                                    const Excerpt& expected, const ElementFilter& ignored) {
  const Excerpt ours = actual.shared_with(expected);
  auto wrong = compare(
      rule, type, *ours.data(), *expected.shared_with(actual).data(),
      [&](std::size_t place) { return ignored && ignored(ours.index_of(place, type.size)); });
  if (wrong && ours.is_sample()) {
    wrong->first = ours.index_of(wrong->first, type.size);
    wrong->sampled = ours.data()->size() / type.size;
  }
  return wrong;
}

std::string share_of(const Disagreement& wrong, std::size_t elements) {
  return fmt::format(
      "{} of {}", wrong.count,
      wrong.sampled ? plural(*wrong.sampled, "sampled element") : plural(elements, "element"));
}

bool is_elementwise(const Rule& rule) {
  return !std::holds_alternative<Permutation>(rule.test) &&
         !std::holds_alternative<Invariant>(rule.test);
}

bool agree(const Rule& rule, Element actual, Element expected) {
  return actual.bits == expected.bits || close_enough(rule, actual, expected);
}

const Scalar* first_wrong(const Rule& rule, const Record& record, ByteSpan actual,
                          ByteSpan expected, std::size_t index) {
  for (const Scalar& scalar : record.scalars) {
    if (!agree(rule.of_field(scalar.field), scalar.in(actual, index), scalar.in(expected, index))) {
      return &scalar;
    }
  }
  return nullptr;
}

double worst_difference(ElementType type, ByteSpan a, ByteSpan b, const Rule& rule) {
  const Pieces pieces{type, a, b};
  std::vector<double> worst_of(pieces.count() + 1);
  run_on_all_cores(pieces.count(), [&](std::size_t piece) {
    double worst = 0;
    pieces.for_each_difference_in(
        piece, [&](std::size_t, const Scalar& scalar, Element left, Element right) {
          if (rule.of_field(scalar.field).is_ignored()) return;
          const auto difference = static_cast<double>(std::fabs(left.value() - right.value()));
          if (std::isfinite(difference)) worst = std::max(worst, difference);
        });
    worst_of[piece] = worst;
  });
  return std::ranges::max(worst_of);
}

std::string describe(const Rule& rule, ElementType type) {
  if (!rule.fields.empty()) {
    std::vector<std::string> parts;
    for (std::size_t f = 0; f < rule.fields.size(); ++f) {
      const std::string name = type.record != nullptr ? type.record->fields[f].name + " " : "";
      parts.push_back(name + describe(rule.fields[f]));
    }
    return join(parts);
  }
  if (rule.is_ignored()) return "not compared";
  if (const auto* within = std::get_if<WithinUlp>(&rule.test)) {
    if (within->absolute == 0) return fmt::format("within {} ULP", within->ulp);
    return fmt::format("within {} ULP or {:.4g}", within->ulp, within->absolute);
  }
  if (const auto* within = std::get_if<WithinTolerance>(&rule.test)) {
    if (within->relative == 0) return fmt::format("within {:.4g}", within->absolute);
    return fmt::format("within {:.4g} + {:.4g} of the value", within->absolute, within->relative);
  }
  if (const auto* invariant = std::get_if<Invariant>(&rule.test)) return invariant->statement;
  return rule.is_exact() ? "bit for bit" : "the same values in any order";
}

bool same_bytes(ByteSpan a, ByteSpan b) {
  if (a.size() != b.size()) return false;
  if (a.empty() || a.data() == b.data()) return true;
  std::atomic<bool> same = true;
  parallel_ranges(a.size(), kBytesPerThread, [&](std::size_t begin, std::size_t end) {
    if (std::memcmp(&a[begin], &b[begin], end - begin) != 0) same = false;
  });
  return same;
}

}  // namespace lanewise
