#pragma once

#include <span>

#include "common/data/element.hpp"

namespace lanewise {

// Keys, and either a value for each or no values at all.
template <class Word>
struct Records {
  std::span<Word> keys;
  std::span<Word> values;

  [[nodiscard]] Records slice(std::size_t begin, std::size_t end) const {
    return {keys.subspan(begin, end - begin),
            values.empty() ? values : values.subspan(begin, end - begin)};
  }
};

// The CPU's reference: a stable sort by key, in linear time and on every core.
void stable_sort(Records<const u32> from, Records<u32> to);

}  // namespace lanewise
