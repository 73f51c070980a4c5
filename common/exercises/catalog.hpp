#pragma once

#include "common/exercises/exercise.hpp"

// Each is defined in the file of its name.
namespace lanewise::exercises {

Exercise vector_add();
Exercise add_constant();
Exercise lane_map();
Exercise partial_warp();
Exercise active_mask();
Exercise ballot();
Exercise warp_reduce();
Exercise divergence();
Exercise spill();
Exercise invert();
Exercise scale();
Exercise block_order();
Exercise sum();
Exercise occupancy();
Exercise dot();
Exercise matmul();
Exercise overhead();
Exercise reduce();
Exercise scan();
Exercise compact();
Exercise histogram();
Exercise sort();
Exercise coalescing();
Exercise bank_conflicts();
Exercise cuda_warp();

}  // namespace lanewise::exercises
