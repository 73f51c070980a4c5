// c = a * b on the matrix units, for a c too small to give each warp a part of its own. Every warp
// sums the whole tile over its share of k, and stages its slabs alone, so the loop has no barrier.
// AHEAD slabs wait in registers, to keep the memory busy.
#include "gemm_tiles.cuh"
#include "matrices.cuh"

constexpr unsigned kDown = TILE_M / MM, kAcross = TILE_N / MN, kSteps = TILE_K / MK;
constexpr unsigned kLineA = TILE_K / 8, kLineB = TILE_N / 8, kLineC = TILE_N / 4;  // in chunks
constexpr unsigned kCopiesA = TILE_M * kLineA / kWidth, kCopiesB = TILE_K * kLineB / kWidth;

// A warp's own memory holds a slab of a, then one of b, and at the end MM rows of its sums. The
// less each needs, the more warps a block can have. One more chunk a line keeps a fragment's lines
// in different banks.
constexpr unsigned kPitchA = kLineA + 1, kPitchB = kLineB + 1, kPitchC = kLineC + 1;
constexpr unsigned kSlabA = TILE_M * kPitchA, kSlabB = TILE_K * kPitchB, kSums = MM * kPitchC;
constexpr unsigned kSlab = kSlabA > kSlabB ? kSlabA : kSlabB, kOwn = kSlab > kSums ? kSlab : kSums;
__shared__ uint4 chunks[WARPS * kOwn];

struct Next {
  uint4 a[kCopiesA];
  uint4 b[kCopiesB];
};

// Rows past the end of a repeat its last, and are not stored.
__device__ void fetch(const uint4* a, const uint4* b, unsigned m, unsigned n, unsigned k,
                      uint2 origin, unsigned depth, Next& next) {
  FOR(i, kCopiesB) {
    const unsigned at = i * kWidth + lane();
    next.b[i] = __ldg(&b[(depth + at / kLineB) * (n / 8) + origin.x / 8 + at % kLineB]);
  }
  FOR(i, kCopiesA) {
    const unsigned at = i * kWidth + lane();
    next.a[i] = __ldg(&a[min(origin.y + at / kLineA, m - 1) * (k / 8) + depth / 8 + at % kLineA]);
  }
}

// Leaves a's slab in fragments, and b's in the warp's memory.
__device__ void stage(uint4* own, const Next& next, FragmentA (&from_a)[kSteps][kDown]) {
  __syncwarp();
  FOR(i, kCopiesA) {
    const unsigned at = i * kWidth + lane();
    own[at / kLineA * kPitchA + at % kLineA] = next.a[i];
  }
  __syncwarp();
  FOR(step, kSteps)
    FOR(i, kDown) {
      from_a[step][i] = load_blocks<FragmentA, false>(own + (i * MM + lane() % 16) * kPitchA +
                                                      step * 2 + lane() / 16);
    }
  __syncwarp();
  FOR(i, kCopiesB) {
    const unsigned at = i * kWidth + lane();
    own[at / kLineB * kPitchB + at % kLineB] = next.b[i];
  }
  __syncwarp();
}

__device__ void multiply(const uint4* own, const FragmentA (&from_a)[kSteps][kDown],
                         FragmentC (&sums)[kDown][kAcross]) {
  FOR(step, kSteps)
    FOR(j, kAcross) {
      const auto from_b = load_blocks<FragmentB, true>(own + (step * MK + lane() % 16) * kPitchB +
                                                       j * 2 + lane() / 16);
      FOR(i, kDown) multiply_add(from_a[step][i], from_b, sums[i][j]);
    }
}

__global__ void __launch_bounds__(WARPS* kWidth)
    gemm(const uint4* a, const uint4* b, float4* c, unsigned n, unsigned k, unsigned m) {
  constexpr unsigned kStride = WARPS * TILE_K;
  const uint2 origin = tile_origin();
  const unsigned first = first_depth(k) + warp() * TILE_K, end = first_depth(k) + part_depth(k);
  uint4* const own = chunks + warp() * kOwn;
  FragmentC sums[kDown][kAcross] = {};
  Next next[AHEAD];
  FragmentA from_a[kSteps][kDown];
  FOR(s, AHEAD)
    if (first + s * kStride < end) fetch(a, b, m, n, k, origin, first + s * kStride, next[s]);

#pragma unroll 1
  for (unsigned turn = first; turn < end; turn += AHEAD * kStride) {
    FOR(s, AHEAD) {
      const unsigned depth = turn + s * kStride, later = depth + AHEAD * kStride;
      if (depth < end) {
        stage(own, next[s], from_a);
        if (later < end) fetch(a, b, m, n, k, origin, later, next[s]);
        multiply(own, from_a, sums);
      }
    }
  }

  // The warps' sums are added in a fixed order.
  FOR(i, kDown) {
    __syncthreads();
    FOR(j, kAcross) store_c(sums[i][j], own + j * MN / 4, kPitchC * 4);
    __syncthreads();
    for (unsigned at = thread_index(); at < MM * kLineC; at += WARPS * kWidth) {
      float4 total = {};
      FOR(w, WARPS) {
        const uint4 bits = chunks[w * kOwn + at / kLineC * kPitchC + at % kLineC];
        FOR(e, 4) (&total.x)[e] += __uint_as_float((&bits.x)[e]);
      }
      const unsigned row = origin.y + i * MM + at / kLineC;
      if (row < m) c[(first_row() + row) * (n / 4) + origin.x / 4 + at % kLineC] = total;
    }
  }
}
