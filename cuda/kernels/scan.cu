// A wrapping prefix sum that reads and writes each element once. A tile waits in registers while
// its block looks back.
constexpr unsigned kTile = BLOCK * ITEMS * 4;
__device__ unsigned weight(unsigned element) { return element; }

#include "look_back.cuh"

__global__ void __launch_bounds__(BLOCK, blocks_with(BLOCK, 4 * ITEMS + 16))
    scan(const unsigned* __restrict__ x, unsigned* __restrict__ y, State* state, unsigned n,
         unsigned max_spins, unsigned silent) {
  const unsigned tile = claim_tile(&state->ticket);
  if (tile * kTile >= n) return;
  const bool is_whole = n - tile * kTile >= kTile;

  // Each warp has one stretch of the tile, and loads it 16 bytes a lane at a time.
  const unsigned first = tile * (kTile / 4) + warp() * ITEMS * kWidth + lane();
  uint4 quads[ITEMS];
  if (is_whole) {
#pragma unroll
    for (unsigned item = 0; item < ITEMS; ++item)
      quads[item] = reinterpret_cast<const uint4*>(x)[first + item * kWidth];
  } else {
#pragma unroll
    for (unsigned item = 0; item < ITEMS; ++item) {
      const unsigned i = 4 * (first + item * kWidth);
      quads[item] = {i < n ? x[i] : 0, i + 1 < n ? x[i + 1] : 0, i + 2 < n ? x[i + 2] : 0,
                     i + 3 < n ? x[i + 3] : 0};
    }
  }

  unsigned warp_total = 0;
#pragma unroll
  for (unsigned item = 0; item < ITEMS; ++item) {
    const uint4 q = quads[item];
    const unsigned through = warp_total + inclusive_scan(q.x + q.y + q.z + q.w);
    const uint4 sums = {through - q.w - q.z - q.y, through - q.w - q.z, through - q.w, through};
    quads[item] = INCLUSIVE ? sums : uint4{sums.x - q.x, sums.x, sums.y, sums.z};
    warp_total = __shfl_sync(kAllLanes, through, kWidth - 1);
  }

  const unsigned prefix = warp_prefix(x, state, tile, warp_total, {max_spins, silent});
#pragma unroll
  for (unsigned item = 0; item < ITEMS; ++item) {
    const uint4 q = {quads[item].x + prefix, quads[item].y + prefix, quads[item].z + prefix,
                     quads[item].w + prefix};
    const unsigned i = 4 * (first + item * kWidth);
    if (is_whole) {
      reinterpret_cast<uint4*>(y)[first + item * kWidth] = q;
    } else {
      if (i < n) y[i] = q.x;
      if (i + 1 < n) y[i + 1] = q.y;
      if (i + 2 < n) y[i + 2] = q.z;
      if (i + 3 < n) y[i + 3] = q.w;
    }
  }
}
