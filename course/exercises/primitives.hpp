#pragma once

// What the tuned primitives share.

#include <functional>
#include <string>

#include "course/exercises/exercise.hpp"

namespace lanewise {

bool is_nvidia(const Device& device);

// Has `n`, which is 2^28 where that fits, and `distribution`; reads "x" from a file of u32; and has
// edge cases around a tile of `tile` elements and for each distribution.
Variant primitive_variant(std::string name, std::string summary, i64 tile);

// `block`, in whole warps of any width.
Param block_param(SizeDefaults defaults);

// `items`, after `block`, for threads that take `per_item` elements with each. On a GPU a small
// input gets a third as many, or just enough for one tile.
Param items_param(SizeDefaults defaults, i64 per_item, i64 max);

// Adds the params `ticket`, `spins` and `silent`, and edge cases that force the fallback.
void add_look_back(Variant& variant);

// The defines and the last two arguments that follow from those params.
Defines look_back_defines(const PlanBuilder& plan);
std::vector<Argument> with_patience(const PlanBuilder& plan, std::vector<Argument> args);

// Skips the case on a driver whose cap on loops the fallback could reach.
void require_room_to_recount(const PlanBuilder& plan, u64 tiles, u64 iterations_per_tile);

// At least one block for each tile, in as few rows as the device allows.
Dim3 grid_of(u64 tiles, const Device& device);

// `scratch_percent`: the scratch memory, against the input.
Fact scratch_fact(const Observation& seen);

// One launch of a kernel that is built on look_back.cuh, after any clear that its "state" needs.
void launch_with_look_back(PlanBuilder& plan, Kernel kernel, u32 tile,
                           const std::vector<Argument>& args);

// Draws the words of an input of `n` elements, as the param `distribution` says.
class WordSource {
 public:
  WordSource(const std::string& distribution, std::size_t n);

  u32 operator()(Draw draw) const {
    switch (kind_) {
      case Kind::uniform: break;
      case Kind::all_equal: return 0x9e3779b9;
      case Kind::sorted: return static_cast<u32>((draw.index * step_) >> 32);
      case Kind::low_entropy: return low_entropy(draw);
    }
    return draw.word();
  }

 private:
  enum class Kind { uniform, all_equal, sorted, low_entropy };

  // Four random words ANDed, so each bit is set once in 16 times.
  static u32 low_entropy(Draw draw);

  Kind kind_;
  u64 step_;
};

}  // namespace lanewise
