#include "common/exercises/catalog.hpp"

namespace lanewise {

std::span<const Exercise> catalog() {
  using namespace exercises;
  static const std::vector<Exercise> all{
      vector_add(),  add_constant(), lane_map(), partial_warp(), active_mask(), ballot(),
      warp_reduce(), divergence(),   spill(),    invert(),       scale(),       block_order(),
      sum(),         occupancy(),    dot(),      matmul(),       overhead(),    reduce(),
  };
  return all;
}

}  // namespace lanewise
