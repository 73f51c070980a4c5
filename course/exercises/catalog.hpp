#pragma once

#include "course/exercises/exercise.hpp"

// Each is defined in the file of its name.
// Each has a namespace, since their files use the same names and are compiled in batches.
// clang-format off
namespace lanewise::exercises {

namespace vector_add { Exercise exercise(); }
namespace add_constant { Exercise exercise(); }
namespace lane_map { Exercise exercise(); }
namespace partial_warp { Exercise exercise(); }
namespace active_mask { Exercise exercise(); }
namespace ballot { Exercise exercise(); }
namespace warp_reduce { Exercise exercise(); }
namespace divergence { Exercise exercise(); }
namespace spill { Exercise exercise(); }
namespace invert { Exercise exercise(); }
namespace scale { Exercise exercise(); }
namespace block_order { Exercise exercise(); }
namespace sum { Exercise exercise(); }
namespace occupancy { Exercise exercise(); }
namespace dot { Exercise exercise(); }
namespace matmul { Exercise exercise(); }
namespace overhead { Exercise exercise(); }
namespace reduce { Exercise exercise(); }
namespace scan { Exercise exercise(); }
namespace compact { Exercise exercise(); }
namespace histogram { Exercise exercise(); }
namespace sort { Exercise exercise(); }
namespace gemm { Exercise exercise(); }
namespace wmma { Exercise exercise(); }
namespace coalescing { Exercise exercise(); }
namespace bank_conflicts { Exercise exercise(); }
namespace texture { Exercise exercise(); }
namespace cuda_warp { Exercise exercise(); }
namespace puzzles { std::vector<Exercise> exercises(); }

}  // namespace lanewise::exercises
// clang-format on
