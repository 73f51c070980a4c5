// c = a * b in full f32, which matrix units do not have. The block stages slabs of a and b, TILE_K
// deep, in shared memory, and each thread sums DOWN x ACROSS squares of 4x4.
#include "gemm_tiles.cuh"

struct alignas(16) Quad {
  float at[4];
};

constexpr unsigned kBlock = TILE_M * TILE_N / (16 * DOWN * ACROSS);
constexpr unsigned kLineA = TILE_K / 4, kLineB = TILE_N / 4;  // in quads
constexpr unsigned kCopiesA = TILE_M * kLineA / kBlock, kCopiesB = TILE_K * kLineB / kBlock;

// Two of each, to fill one while the other is read. a is transposed, so that one load gives a
// thread four rows, and one more quad a line keeps that free of bank conflicts.
__shared__ Quad slab_a[2][TILE_K][TILE_M / 4 + 1];
__shared__ Quad slab_b[2][TILE_K][kLineB];

// The next slab waits in registers, so that its loads run beside the products.
struct Next {
  Quad a[kCopiesA];
  Quad b[kCopiesB];
};

__device__ void fetch(const Quad* a, const Quad* b, unsigned n, unsigned k, uint2 origin,
                      unsigned slab, Next& next) {
  const unsigned depth = slab_depth(k, slab), t = threadIdx.x;
  FOR(i, kCopiesA)
    next.a[i] = a[(origin.y + i * kBlock / kLineA + t / kLineA) * (k / 4) + depth / 4 + t % kLineA];
  FOR(i, kCopiesB)
    next.b[i] = b[(depth + i * kBlock / kLineB + t / kLineB) * (n / 4) + origin.x / 4 + t % kLineB];
}

__device__ void stage(unsigned slot, const Next& next) {
  const unsigned t = threadIdx.x, row = t / kLineA;
  FOR(i, kCopiesA)
    FOR(e, 4) {
      slab_a[slot][t % kLineA * 4 + e][i * kBlock / kLineA / 4 + row / 4].at[row % 4] =
          next.a[i].at[e];
    }
  FOR(i, kCopiesB) slab_b[slot][i * kBlock / kLineB + t / kLineB][t % kLineB] = next.b[i];
}

// This thread's first square, in quads. Each 32 threads are 8 across and 4 down, in pairs, so that
// they load few different quads.
__device__ uint2 first_square() {
  const unsigned t = threadIdx.x, groups_across = kLineB / (8 * ACROSS);
  return {t / 32 % groups_across * 8 * ACROSS + t / 2 % 8,
          t / 32 / groups_across * 4 * DOWN + t % 32 / 16 * 2 + t % 2};
}

__global__ void __launch_bounds__(kBlock)
    gemm(const Quad* __restrict__ a, const Quad* __restrict__ b, Quad* c, unsigned n, unsigned k) {
  // Each step loads the numbers of the next.
  Quad from_a[2][DOWN];
  Quad from_b[2][ACROSS];
  const auto load = [&](unsigned slot, unsigned step) {
    FOR(i, DOWN) from_a[step % 2][i] = slab_a[slot][step][first_square().y + 4 * i];
    FOR(j, ACROSS) from_b[step % 2][j] = slab_b[slot][step][first_square().x + 8 * j];
  };

  const uint2 origin = tile_origin();
  Quad sums[4 * DOWN][ACROSS] = {};
  Next next;
  fetch(a, b, n, k, origin, 0, next);
  stage(0, next);
  fetch(a, b, n, k, origin, 1, next);
  __syncthreads();
  load(0, 0);

#pragma unroll 1
  for (unsigned slab = 0; slab < part_depth(k) / TILE_K; ++slab) {
    FOR(step, TILE_K) {
      if (step < TILE_K - 1) {
        load(slab % 2, step + 1);
      } else {
        stage(1 - slab % 2, next);
        fetch(a, b, n, k, origin, slab + 2, next);
        __syncthreads();
        load(1 - slab % 2, 0);
      }
      FOR(i, 4 * DOWN)
        FOR(j, ACROSS)
          FOR(e, 4) {
            sums[i][j].at[e] = fmaf(from_a[step % 2][i / 4].at[i % 4], from_b[step % 2][j].at[e],
                                    sums[i][j].at[e]);
          }
    }
  }

  const unsigned row = first_row() + origin.y + 4 * first_square().y,
                 column = origin.x / 4 + first_square().x;
  FOR(i, 4 * DOWN)
    FOR(j, ACROSS) c[(row + i / 4 * 16 + i % 4) * (n / 4) + column + 8 * j] = sums[i][j];
}
