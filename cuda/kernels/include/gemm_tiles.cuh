// What the forms of gemm share. Its twin is shaders/include/gemm_tiles.glsl.
#pragma once

#include "unrolled.cuh"

// Where this block's tile of c starts. Blocks go down a band of rows before they go across, so that
// those which run together read few rows of a and few columns of b, and L2 holds them.
__device__ inline uint2 tile_origin() {
  const unsigned first = blockIdx.y / BAND * BAND;
  const unsigned rows = min(BAND, gridDim.y - first);
  const unsigned index = (blockIdx.y - first) * gridDim.x + blockIdx.x;
  return {index / rows * TILE_N, (first + index % rows) * TILE_M};
}

// Too few tiles would leave SMs idle. Then k is split along the grid's z, and each part has a c of
// its own, below the last, for gemm_sum.cu to add up.
__device__ inline unsigned part_depth(unsigned k) { return IS_SPLIT == 1 ? k / gridDim.z : k; }
__device__ inline unsigned first_depth(unsigned k) { return IS_SPLIT * blockIdx.z * part_depth(k); }
__device__ inline unsigned first_row() { return IS_SPLIT * blockIdx.z * gridDim.y * TILE_M; }

// Where a slab of this part starts. Loads that run ahead of the end get the last slab again.
__device__ inline unsigned slab_depth(unsigned k, unsigned slab) {
  return first_depth(k) + min(slab * TILE_K, part_depth(k) - TILE_K);
}
