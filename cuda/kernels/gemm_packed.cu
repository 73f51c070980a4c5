// c = a * b from what gemm_pack.cu wrote. Each warp loads its fragments straight into registers, 16
// bytes a lane, and L1 serves the warps that share them. There is no barrier, and no slab.
#include "gemm_warps.cuh"

__global__ void __launch_bounds__(kBlock)
    gemm(const FragmentA* __restrict__ packed_a, const FragmentB* __restrict__ packed_b, SumWord* c,
         unsigned n, unsigned k) {
  const uint2 origin = tile_origin();
  const unsigned steps = k / MK, first = first_depth(k) / MK;
  packed_a += (origin.y + warp_origin().y) / MM * steps * kWidth + first * kDown * kWidth + lane();
  packed_b +=
      (origin.x + warp_origin().x) / MN * steps * kWidth + first * kAcross * kWidth + lane();
  Sums sums = {};

  // The loads run AHEAD steps before their products, and so that far past the end.
  FragmentA from_a[AHEAD + UNROLL][kDown];
  FragmentB from_b[AHEAD + UNROLL][kAcross];
  const auto fetch = [&](unsigned s) {
    FOR(i, kDown) from_a[s][i] = packed_a[(s * kDown + i) * kWidth];
    FOR(j, kAcross) from_b[s][j] = packed_b[(s * kAcross + j) * kWidth];
  };
  FOR(s, AHEAD) fetch(s);

  unsigned step = 0;
#pragma unroll 1
  do {
    FOR(s, UNROLL) {
      fetch(s + AHEAD);
      FOR(i, kDown)
        FOR(j, kAcross) multiply_add(from_a[s][i], from_b[s][j], sums[i][j]);
    }
    FOR(s, AHEAD) {
      FOR(i, kDown) from_a[s][i] = from_a[UNROLL + s][i];
      FOR(j, kAcross) from_b[s][j] = from_b[UNROLL + s][j];
    }
    packed_a += UNROLL * kDown * kWidth;
    packed_b += UNROLL * kAcross * kWidth;
  } while ((step += UNROLL) < part_depth(k) / MK);
  store_sums(sums, c, n, origin);
}
