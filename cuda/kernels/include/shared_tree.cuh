#pragma once

// Halves a block's values in shared memory, with no warp operation. Every thread gets the sum.
template <unsigned kBlock>
__device__ float shared_tree_sum(float value) {
  __shared__ float tree[kBlock];
  tree[threadIdx.x] = value;
  __syncthreads();
  for (unsigned stride = kBlock / 2; stride > 0; stride /= 2) {
    if (threadIdx.x < stride) tree[threadIdx.x] += tree[threadIdx.x + stride];
    __syncthreads();
  }
  return tree[0];
}
