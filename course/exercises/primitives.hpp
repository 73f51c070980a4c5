#pragma once

// What the tuned primitives share. Their defaults and their launches are the library's.

#include <string>

#include "course/exercises/exercise.hpp"
#include "primitives/schedule/schedule.hpp"

namespace lanewise {

using primitives::Primitive;

bool is_nvidia(const Device& device);

primitives::Hardware hardware_of(const Device& device);

// Has `n`, which is 2^28 where that fits, and `distribution`; reads "x" from a file of u32; and has
// edge cases around a tile of `tile` elements and for each distribution.
Variant primitive_variant(std::string name, std::string summary, i64 tile);

// The tuning of a large input on a GPU, around whose tile the edge cases lie.
primitives::Tuning usual_tuning(Primitive primitive);

// One of the primitive's choices. They must be declared in the library's order.
Param chosen_param(Primitive primitive, std::string name, i64 min, i64 max);

// `block`, in whole warps of any width.
Param block_param(SizeDefaults defaults);
Param block_param(Primitive primitive);

// Has `tune` turn these knobs for a large input.
Tunable for_large_inputs(std::vector<Knob> knobs, i64 most = kMaxSize);

// Adds the params `ticket`, `spins` and `silent`, and edge cases that force the fallback.
void add_look_back(Variant& variant, Primitive primitive);

// Scan's or compaction's variant, whose `items` may be up to `max_items`.
Variant single_pass_variant(Primitive primitive, std::string name, std::string summary,
                            i64 max_items);

primitives::Tuning tuning_of(const PlanBuilder& plan, Primitive primitive);

// Buffers have the names of their slots.
std::string name_of(primitives::Slot slot);
Pass& launch_step(PlanBuilder& plan, const primitives::Step& step, Defines more = {});

// Scan's or compaction's scratch memory and launches.
void launch_single_pass(PlanBuilder& plan, Primitive primitive);

// Skips the case on a driver whose cap on loops the fallback could reach.
void require_room_to_recount(const PlanBuilder& plan, u64 tiles, u64 iterations_per_tile);

// `scratch_percent`: the scratch memory, against the input.
Fact scratch_fact(const Observation& seen);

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
