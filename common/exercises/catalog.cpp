#include "common/exercises/catalog.hpp"

#include "common/exercises/ops/operation.hpp"
#include "common/exercises/pitfalls/pitfall.hpp"

namespace lanewise {
namespace {

std::vector<Exercise> make_catalog() {
  using namespace exercises;
  std::vector<Exercise> all;
  for (const auto make :
       {vector_add, add_constant, lane_map,       partial_warp, active_mask, ballot,  warp_reduce,
        divergence, spill,        invert,         scale,        block_order, sum,     occupancy,
        dot,        matmul,       overhead,       reduce,       scan,        compact, histogram,
        sort,       coalescing,   bank_conflicts, cuda_warp}) {
    all.push_back(make());
  }
  for (const ops::Operation& operation : ops::table()) all.push_back(ops::exercise_of(operation));
  for (const auto table : {pitfalls::of_lanes, pitfalls::of_memory, pitfalls::of_numbers}) {
    for (const pitfalls::Pitfall& pitfall : table()) all.push_back(pitfalls::exercise_of(pitfall));
  }
  return all;
}

}  // namespace

std::span<const Exercise> catalog() {
  static const std::vector<Exercise> all = make_catalog();
  return all;
}

}  // namespace lanewise
