// The slabs of a and b, TILE_K deep, that a block multiplies, as lines of chunks. A line is a row
// of a, and a row or a column of b. Its twin is shaders/include/gemm_slabs.glsl.
#pragma once

#include "gemm_warps.cuh"

constexpr unsigned kPerChunk = 16 / IN_BYTES;
constexpr unsigned kLinesA = TILE_M, kLineA = TILE_K / kPerChunk;
constexpr unsigned kLinesB = B_BY_COLUMNS == 1 ? TILE_N : TILE_K;
constexpr unsigned kLineB = TILE_N * TILE_K / kLinesB / kPerChunk;

// Calls `copy(i, line, chunk)` for this thread's share of a slab.
constexpr unsigned kCopiesA = kLinesA * kLineA / kBlock, kCopiesB = kLinesB * kLineB / kBlock;
template <unsigned lines, unsigned length, class Copy>
__device__ void for_each_chunk(const Copy& copy) {
  FOR(i, lines * length / kBlock)
    copy(i, i * (kBlock / length) + thread_index() / length, thread_index() % length);
}

// Where a chunk of the slab that starts `depth` into k lies in its matrix.
struct Operands {
  const uint4* a;
  const uint4* b;
  unsigned n, k;

  __device__ const uint4* chunk_of_a(uint2 origin, unsigned depth, unsigned line,
                                     unsigned chunk) const {
    return a + ((origin.y + line) * (k / kPerChunk) + depth / kPerChunk + chunk);
  }

  __device__ const uint4* chunk_of_b(uint2 origin, unsigned depth, unsigned line,
                                     unsigned chunk) const {
    if (B_BY_COLUMNS == 1)
      return b + ((origin.x + line) * (k / kPerChunk) + depth / kPerChunk + chunk);
    return b + ((depth + line) * (n / kPerChunk) + origin.x / kPerChunk + chunk);
  }
};

// These load the warp's fragment `i` or `j` of a step. `place(line, chunk)` says where a chunk is.
template <class Place>
__device__ FragmentA load_a(const Place& place, unsigned step, unsigned i) {
  return load_blocks<FragmentA, false>(
      place(warp_origin().y + i * MM + lane() % 16, step * 2 + lane() / 16));
}

template <class Place>
__device__ FragmentB load_b(const Place& place, unsigned step, unsigned j) {
  const unsigned column = warp_origin().x + j * MN + lane() / 16 * 8;
  if (B_BY_COLUMNS == 1)
    return load_blocks<FragmentB, false>(place(column + lane() % 8, step * 2 + lane() / 8 % 2));
  return load_blocks<FragmentB, true>(place(step * MK + lane() % 16, column / kPerChunk));
}
