#pragma once

#include "lanes.cuh"

// Adds neighbours, then neighbouring pairs, and so on: the same tree at every width.
template <class T>
__device__ T warp_sum(T value) {
  for (unsigned offset = 1; offset < kWidth; offset *= 2) {
    value += __shfl_xor_sync(kAllLanes, value, offset);
  }
  return value;
}

// Continues that tree over a 1D block of whole warps. Thread 0 gets the result.
template <class T>
__device__ T block_sum(T value) {
  __shared__ T warp_sums[1024 / kWidth];
  for (unsigned count = blockDim.x / kWidth; count > 1; count /= kWidth) {
    value = warp_sum(value);
    __syncthreads();
    if (lane() == 0) warp_sums[warp()] = value;
    __syncthreads();
    value = thread_index() < count ? warp_sums[thread_index()] : T(0);
  }
  return warp_sum(value);
}
