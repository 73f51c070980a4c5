#include "course/exercises/catalog.hpp"

#include "course/exercises/ops/operation.hpp"
#include "course/exercises/pitfalls/pitfall.hpp"

namespace lanewise {
namespace {

std::vector<Exercise> make_catalog() {
  using namespace exercises;
  std::vector<Exercise> all;
  for (const auto make : {vector_add::exercise,   add_constant::exercise,   lane_map::exercise,
                          partial_warp::exercise, active_mask::exercise,    ballot::exercise,
                          warp_reduce::exercise,  divergence::exercise,     spill::exercise,
                          invert::exercise,       scale::exercise,          block_order::exercise,
                          sum::exercise,          occupancy::exercise,      dot::exercise,
                          matmul::exercise,       wmma::exercise,           overhead::exercise,
                          reduce::exercise,       scan::exercise,           compact::exercise,
                          histogram::exercise,    sort::exercise,           gemm::exercise,
                          coalescing::exercise,   bank_conflicts::exercise, texture::exercise,
                          cuda_warp::exercise}) {
    all.push_back(make());
  }
  for (const ops::Operation& operation : ops::table()) all.push_back(ops::exercise_of(operation));
  all.push_back(ops::matrix_product());
  for (const auto table : {pitfalls::of_lanes, pitfalls::of_memory, pitfalls::of_numbers}) {
    for (const pitfalls::Pitfall& pitfall : table()) all.push_back(pitfalls::exercise_of(pitfall));
  }
  for (Exercise& puzzle : puzzles::exercises()) all.push_back(std::move(puzzle));
  return all;
}

}  // namespace

std::span<const Exercise> catalog() {
  static const std::vector<Exercise> all = make_catalog();
  return all;
}

}  // namespace lanewise
