#pragma once

// An exercise works out its counts, grids and arguments in C++. To let `grade` try other sizes,
// this finds the expressions that a manifest needs for them, from the numbers at many sizes and
// widths.

#include <optional>
#include <span>

#include "common/data/element.hpp"
#include "common/plan/params.hpp"

namespace lanewise {

struct SizeSample {
  Settings sizes;
  u32 width = kWarpLanes;
};

// The first is `declared` itself. The rest stand on both sides of each power of two, from 1 to well
// past it, which tells one block size from another. With no `width`, they have each in turn.
std::vector<SizeSample> size_samples(const Settings& declared, std::optional<u32> width);

// An expression that gives each of `numbers` at its sample, if one of the usual forms does.
std::optional<std::string> rule_for(std::span<const u64> numbers,
                                    std::span<const SizeSample> samples);

}  // namespace lanewise
