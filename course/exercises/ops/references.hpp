#pragma once

// What each operation gives each lane, in the form that op.cu and op.comp fold into their state.

#include "course/exercises/ops/operation.hpp"
#include "course/exercises/shuffle_rules.hpp"

namespace lanewise::ops {

constexpr u32 kWholeWarp = 128;

// Each lane gets the operand of the lane that `source` names.
Reference moved(const std::function<u32(const Warp&, u32 lane)>& source);
Reference shuffled(Shuffle kind, u32 operand, u32 width = kWholeWarp);

// Each lane gets its own operand, with the bits of `mask(lane, width)` flipped.
Reference flipped_by(const std::function<u64(u32, u32)>& mask);

// Every lane gets `result(votes)`, where a lane votes yes if its operand is not zero.
using Votes = std::vector<bool>;
Reference voted(const std::function<u64(const Votes&)>& result);
Reference lanes_below_that_voted();

constexpr u64 truth(bool vote) { return vote ? 3 : 5; }
u64 mask_of(const Votes& votes);

Reference reduced(Combine how, u32 cluster = kWholeWarp);
Reference scanned(bool inclusive);
Reference all_equal();
Reference matched_all();
Reference matched_any();
Reference added_to_counter();

}  // namespace lanewise::ops
