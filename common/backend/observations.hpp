#pragma once

// What a simulated run records of its threads, when its options ask.

#include <vector>

#include "common/data/element.hpp"
#include "common/result/finding.hpp"

namespace lanewise {

// All that one comparison in the code has met.
struct MetComparison {
  // Outcomes, to be joined with |.
  static constexpr u32 kLess = 1;
  static constexpr u32 kEqual = 2;
  static constexpr u32 kGreater = 4;

  u64 site = 0;      // the same in each run of the same code
  u32 true_for = 0;  // the outcomes
  u32 seen = 0;
  Element left;  // The operands that came nearest to each other.
  Element right;
};

// One thing that a thread did, and that another run of the case could do otherwise.
struct TrailStep {
  enum class Kind : u8 { subgroup_result, atomic_result, branch, load, store };

  u64 block = 0;
  u64 value = 0;  // a digest of the result, the way taken, or the place and what was stored
  u32 launch = 0;
  u32 thread = 0;
  u32 line = 0;  // in `Observations::lines`
  Kind kind = Kind::branch;
};

struct Observations {
  std::vector<MetComparison> comparisons;
  std::vector<TrailStep> trail;  // in the order of the run, as far as there was room
  std::vector<Location> lines;
};

}  // namespace lanewise
