// Asks the device what it does, instead of believing what it says. Each runs as one block.
#include "lanes.cuh"

__global__ void count_lanes(unsigned* seen, unsigned iterations) {
  seen[threadIdx.x] = __popc(__ballot_sync(kAllLanes, true));
}

__global__ void report_lane(unsigned* seen, unsigned iterations) {
  unsigned lane_id;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane_id));
  seen[(threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x] = lane_id;
}

// Atomics, so that the loop cannot be folded into one addition.
__global__ void count_iterations(unsigned* seen, unsigned iterations) {
  __shared__ unsigned count;
  atomicExch(&count, 0);
  for (unsigned i = 0; i < iterations; ++i) atomicAdd(&count, 1);
  seen[0] = atomicAdd(&count, 0);
}
