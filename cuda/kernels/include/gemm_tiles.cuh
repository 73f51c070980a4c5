// What the forms of gemm share. Its twin is shaders/include/gemm_tiles.glsl.
#pragma once

#define FOR(i, count) _Pragma("unroll") for (unsigned i = 0; i < (count); ++i)

// Where this block's tile of c starts. Blocks go down a band of rows before they go across, so that
// those which run together read few rows of a and few columns of b, and L2 holds them.
__device__ inline uint2 tile_origin() {
  const unsigned first = blockIdx.y / BAND * BAND;
  const unsigned rows = min(BAND, gridDim.y - first);
  const unsigned index = (blockIdx.y - first) * gridDim.x + blockIdx.x;
  return {index / rows * TILE_N, (first + index % rows) * TILE_M};
}
