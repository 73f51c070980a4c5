// c = a * b for an a of so few rows that reading b is all the work. A block takes TILE_N columns,
// and its threads share out k. Each loads squares of b straight into registers, 16 bytes a row,
// with UNROLL of them on their way at once. No matrix unit is used.
#include "gemm_tiles.cuh"
#include "lanes.cuh"

constexpr unsigned kPerChunk = 16 / IN_BYTES;  // and the side of a square
constexpr unsigned kAcross = TILE_N / kPerChunk, kDown = BLOCK / kAcross;

// Lanes that have the same columns add up their sums. That leaves one set for each team.
constexpr unsigned kTeam = kAcross > kWidth ? kAcross : kWidth, kTeams = BLOCK / kTeam;
__shared__ float team_sums[kTeams][TILE_M][TILE_N];

__device__ float element(const uint4& chunk, unsigned e) {
  const unsigned word = (&chunk.x)[e * IN_BYTES / 4];
  if (IN_BYTES == 4) return __uint_as_float(word);
  if (IS_BF16) return __uint_as_float(e % 2 == 0 ? word << 16 : word & 0xffff0000u);
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(static_cast<unsigned short>(word >> e % 2 * 16)));
  return value;
}

__global__ void __launch_bounds__(BLOCK, 1)
    gemm(const uint4* __restrict__ a, const uint4* __restrict__ b, float* c, unsigned n,
         unsigned k) {
  const uint2 origin = tile_origin();
  const unsigned t = thread_index(), column = origin.x / kPerChunk + t % kAcross;
  const unsigned first = first_depth(k) / kPerChunk, end = first + part_depth(k) / kPerChunk;
  float sums[TILE_M][kPerChunk] = {};

#pragma unroll 1
  for (unsigned square = first + t / kAcross * UNROLL; square < end; square += kDown * UNROLL) {
    uint4 from_b[UNROLL * kPerChunk];
    FOR(d, UNROLL * kPerChunk) from_b[d] = b[(square * kPerChunk + d) * (n / kPerChunk) + column];
    FOR(s, UNROLL)
      FOR(i, TILE_M) {
        const uint4 from_a = a[(origin.y + i) * (k / kPerChunk) + square + s];
        FOR(d, kPerChunk)
          FOR(e, kPerChunk) {
            sums[i][e] =
                fmaf(element(from_a, d), element(from_b[s * kPerChunk + d], e), sums[i][e]);
          }
      }
  }

  FOR(i, TILE_M)
    FOR(e, kPerChunk) {
#pragma unroll
      for (unsigned offset = kAcross; offset < kWidth; offset *= 2)
        sums[i][e] += __shfl_xor_sync(kAllLanes, sums[i][e], offset);
      if (t % kTeam < kAcross) team_sums[t / kTeam][i][t % kAcross * kPerChunk + e] = sums[i][e];
    }
  __syncthreads();
  for (unsigned at = t; at < TILE_M * TILE_N; at += BLOCK) {
    float total = 0;
    FOR(team, kTeams) total += team_sums[team][at / TILE_N][at % TILE_N];
    c[(first_row() + origin.y + at / TILE_N) * n + origin.x + at % TILE_N] = total;
  }
}
