// Where each thread of one block sits: by formula, and as the hardware reports it.
#include "lanes.cuh"

__global__ void lane_map(unsigned* formula, unsigned* hardware) {
  const uint3 id = threadIdx;
  const dim3 size = blockDim;
  const unsigned slot = 3 * ((id.x * size.y + id.y) * size.z + id.z);

  // x varies fastest, then y, then z.
  const unsigned index = (id.z * size.y + id.y) * size.x + id.x;
  formula[slot + 0] = index;
  formula[slot + 1] = index / kWidth;
  formula[slot + 2] = index % kWidth;

  // The leader is the index that the warp's first lane holds. CUDA has no warp number within the
  // block (%warpid is a slot of the SM), so the leader gives that too.
  const unsigned leader = __shfl_sync(kAllLanes, index, 0);
  unsigned lane_id;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane_id));
  hardware[slot + 0] = leader;
  hardware[slot + 1] = leader / kWidth;
  hardware[slot + 2] = lane_id;
}
