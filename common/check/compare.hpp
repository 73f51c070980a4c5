#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "common/check/excerpt.hpp"
#include "common/data/record.hpp"
#include "common/plan/rule.hpp"

namespace lanewise {

// The elements that break a rule.
struct Disagreement {
  std::size_t count = 0;
  std::size_t first = 0;
  std::string detail;                  // "is 3, not 4"
  std::string field;                   // of the first, in a record
  std::optional<std::size_t> sampled;  // how many were compared, if only a sample
};

// Elements to pass over, because they are already reported as something else.
using ElementFilter = std::function<bool(std::size_t)>;

// Holds `actual` to `expected` under `rule`, as far as both reach. An invariant ignores `expected`.
std::optional<Disagreement> compare(const Rule& rule, ElementType type,
                                    std::span<const std::byte> actual,
                                    std::span<const std::byte> expected,
                                    const ElementFilter& ignored = {});

// Likewise for the elements that both versions have. Indices are those of the whole buffer.
std::optional<Disagreement> compare(const Rule& rule, ElementType type, const Excerpt& actual,
                                    const Excerpt& expected, const ElementFilter& ignored = {});

// "3 of 1000 elements", or "3 of 64 sampled elements"
std::string share_of(const Disagreement& wrong, std::size_t elements);

// Whether the rule judges each element by itself.
bool is_elementwise(const Rule& rule);

// For such a rule.
bool agree(const Rule& rule, Element actual, Element expected);

// Likewise for one record: its first number that breaks its field's rule, or null.
const Scalar* first_wrong(const Rule& rule, const Record& record, std::span<const std::byte> actual,
                          std::span<const std::byte> expected, std::size_t index);

// The largest finite |a - b| among numbers at the same place, leaving out what `rule` ignores.
double worst_difference(ElementType type, std::span<const std::byte> a,
                        std::span<const std::byte> b, const Rule& rule = {});

// "within 2 ULP", or for a record of `type`, "d within 2 ULP, qs bit for bit"
std::string describe(const Rule& rule, ElementType type = {});

// std::ranges::equal compares std::byte one at a time.
bool same_bytes(std::span<const std::byte> a, std::span<const std::byte> b);

}  // namespace lanewise
