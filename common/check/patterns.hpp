#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/check/excerpt.hpp"
#include "common/data/image.hpp"
#include "common/data/record.hpp"

namespace lanewise {

// Which threads write a buffer's elements, where the launch's shape shows it.
struct ThreadMap {
  u64 elements_per_block = 1;  // one for each thread, or else one for the whole block
  u64 width = 1;

  [[nodiscard]] bool has_lanes() const { return elements_per_block > 1; }
  [[nodiscard]] u64 block(u64 index) const { return index / elements_per_block; }
  [[nodiscard]] u64 warp(u64 index) const { return index % elements_per_block / width; }
  [[nodiscard]] u64 lane(u64 index) const { return index % elements_per_block % width; }
};

// Where a buffer is wrong, and what it should have been.
struct Discrepancy {
  ElementType type;
  std::vector<bool> wrong;  // for each element; at least one is set
  Excerpt actual;           // These two hold the same elements,
  Excerpt standard;         // and no data if those were never written.
  std::optional<ThreadMap> threads;
  std::function<const Scalar*(std::size_t)> wrong_part;  // of a wrong record: the first
  const ImageShape* image = nullptr;
};

// Statements that hold for all the wrong elements. There may be none.
std::vector<std::string> find_patterns(const Discrepancy& found);

}  // namespace lanewise
