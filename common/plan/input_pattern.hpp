#pragma once

#include <vector>

#include "common/data/element.hpp"

namespace lanewise {

// What the search puts in place of a buffer's random values. It keeps to the buffer's range, and
// suits any count. "Zero" is the number in the range that is nearest to it.
struct InputPattern {
  enum class Kind {
    zeros,
    runs_of_zeros,
    ties,
    negative,
    ends,
    highest_last,
    lowest_first,
    ascending,
    descending,
    highest,
    lowest,
    highest_first,
    lowest_last,
    round,  // halves, or small integers
    positive,
    mostly_zeros,
    tiny,
    random,
    // These take `values`.
    given,
    sprinkled,  // among random ones
  };

  Kind kind = Kind::random;
  u64 seed = 0;             // 0 for the draws that the buffer has anyway
  std::vector<u64> values;  // as bits
  std::size_t field = 0;    // of a record, that they are for

  // The elements outside these are zeros.
  u64 first = 0;
  u64 end = ~u64{0};

  u64 jitter = 0;  // If not 0, it seeds a change to the last bit of each float.

  auto operator<=>(const InputPattern&) const = default;  // NOLINT(modernize-use-nullptr)
};

}  // namespace lanewise
