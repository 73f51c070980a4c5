#pragma once

// The launches that make up one call of a primitive, in neither API's terms. The library records
// them, and the exercises check and time them.

#include <map>
#include <string_view>
#include <vector>

#include "primitives/schedule/tuning.hpp"

namespace lanewise::primitives {

// The values of `x`, `y` and `spare` each follow their keys.
enum class Slot {
  x,
  x_values,
  y,
  y_values,
  count,     // of the elements that compaction kept
  finished,  // reduce's counter, which is zero before and after; it is first in the scratch memory
  partials,
  spare,
  spare_values,
  state,
};

struct Step {
  std::string_view file;  // of the kernel and of the shader
  std::string_view kernel;
  std::map<std::string_view, u32> defines;
  u32 block = 0;
  u32 columns = 1;
  u32 rows = 1;
  std::vector<Slot> buffers;
  std::vector<u32> scalars;
};

struct Schedule {
  std::map<Slot, u64> scratch_words;
  std::vector<Step> steps;  // with a barrier between each two
};

struct SortOptions {
  u32 passes = 4;
  bool by_atomics = true;  // where the width allows
};

Schedule schedule_of(const Tuning& tuning, const Hardware& hardware, SortOptions sort = {});

Step clearing(Slot slot, u64 words);

// The elements that a block of scan, compact or sort takes.
u32 tile_of(const Tuning& tuning, const Hardware& hardware);

constexpr u32 kMaxKeys = (1U << 30) - 1;  // A status has 30 bits for a count.

}  // namespace lanewise::primitives
