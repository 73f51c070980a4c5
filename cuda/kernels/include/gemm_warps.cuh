// Each warp's part of a block's tile: kDown x kAcross fragments of sums.
// Its twin is shaders/include/gemm_warps.glsl.
#pragma once

#include "gemm_tiles.cuh"
#include "matrices.cuh"

constexpr unsigned kBlock = WARPS_M * WARPS_N * kWidth;
constexpr unsigned kDown = TILE_M / WARPS_M / MM, kAcross = TILE_N / WARPS_N / MN;

using Sums = FragmentC[kDown][kAcross];

// Where it starts in the tile.
__device__ inline uint2 warp_origin() {
  return {warp() % WARPS_N * kAcross * MN, warp() / WARPS_N * kDown * MM};
}

__device__ inline void store_sums(const Sums& sums, SumWord* c, unsigned n, uint2 origin) {
  const unsigned row = first_row() + origin.y + warp_origin().y,
                 column = origin.x + warp_origin().x;
  FOR(i, kDown)
    FOR(j, kAcross) store_c(sums[i][j], c + (row + i * MM) * n + column + j * MN, n);
}
