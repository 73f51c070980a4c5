// The same work in blocks of any size. A block is given whole warps, and the lanes that it leaves
// empty cost as much as the ones that it fills.
#include "block_count.cuh"

__global__ void partial_warp(const unsigned* seeds, unsigned* y, unsigned* census, unsigned n,
                             unsigned steps) {
  if (blockIdx.x == 0) {
    const unsigned warps = block_count(lane() == 0);
    const unsigned lanes = block_count(true);
    if (threadIdx.x == 0) {
      census[0] = warps;
      census[1] = warps * kWidth - lanes;
    }
  }

  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned value = churn_repeatedly(seeds[i % SEEDS], 1, steps);
  if (i < n) y[i] = value;
}
