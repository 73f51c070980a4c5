#pragma once

#include "lanes.cuh"

// The sum over the block's warps of how many lanes vote yes. The block may have any shape.
__device__ inline unsigned block_count(bool vote) {
  __shared__ unsigned total;
  const unsigned index = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  if (index == 0) total = 0;
  __syncthreads();
  const unsigned count = __popc(__ballot_sync(kAllLanes, vote));
  if (index % kWidth == 0) atomicAdd(&total, count);
  __syncthreads();
  const unsigned result = total;
  __syncthreads();  // The next call clears it.
  return result;
}
