#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/check/compare.hpp"
#include "common/check/patterns.hpp"
#include "common/plan/plan.hpp"
#include "common/result/finding.hpp"

namespace lanewise {

// Takes element i to come from thread i, or from block i, if the last launch that is given the
// buffer is one-dimensional and has just enough of them.
std::optional<ThreadMap> thread_map(const Plan& plan, Api api, const Buffer& buffer, u32 width);

// Where `actual` breaks the buffer's rule, which must be elementwise.
Discrepancy discrepancy_of(const Buffer& buffer, const Excerpt& actual, const Excerpt& standard,
                           const ElementFilter& ignored = {});

// One party's contents of a buffer.
struct Version {
  std::string name;
  Excerpt values;
  ElementFilter is_unwritten;
};

Explanation explain(const Discrepancy& found, std::span<const Version> versions);

// The buffer's first rows that have a wrong element, each beside the right row.
std::vector<std::string> beside_expected(const Discrepancy& found, const Buffer& buffer,
                                         const Version& actual);

}  // namespace lanewise
