#version 450
// c = a * b for an a of so few rows that reading b is all the work. A block takes TILE_N columns, and
// its threads share out k. Each loads squares of b straight into registers, 16 bytes a row, with
// UNROLL of them on their way at once. No matrix unit is used.
#include "lanes.glsl"
#include "gemm_tiles.glsl"

layout(binding = 0) readonly buffer A { uvec4 a[]; };
layout(binding = 1) readonly buffer B { uvec4 b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
layout(push_constant) uniform Args { uint n, k; };

const uint kPerChunk = 16 / IN_BYTES;  // and the side of a square
const uint kAcross = TILE_N / kPerChunk, kDown = BLOCK / kAcross;

// Lanes that have the same columns add up their sums. That leaves one set for each team.
const uint kTeam = kAcross > WIDTH ? kAcross : WIDTH, kTeams = BLOCK / kTeam;
shared float team_sums[kTeams][TILE_M][TILE_N];

float element(uvec4 chunk, uint e) {
  const uint word = chunk[e * IN_BYTES / 4];
  if (IN_BYTES == 4) return uintBitsToFloat(word);
  if (IS_BF16 == 1) return uintBitsToFloat(e % 2 == 0 ? word << 16 : word & 0xffff0000u);
  return unpackHalf2x16(word)[e % 2];
}

void main() {
  const uvec2 origin = tile_origin();
  const uint t = thread_index(), column = origin.x / kPerChunk + t % kAcross;
  const uint first = first_depth(k) / kPerChunk, end = first + part_depth(k) / kPerChunk;
  float sums[TILE_M][kPerChunk];
  FOR(i, TILE_M) FOR(e, kPerChunk) sums[i][e] = 0;

  [[dont_unroll]] for (uint square = first + t / kAcross * UNROLL; square < end; square += kDown * UNROLL) {
    uvec4 from_b[UNROLL * kPerChunk];
    FOR(d, UNROLL * kPerChunk) from_b[d] = b[(square * kPerChunk + d) * (n / kPerChunk) + column];
    FOR(s, UNROLL) FOR(i, TILE_M) {
      const uvec4 from_a = a[(origin.y + i) * (k / kPerChunk) + square + s];
      FOR(d, kPerChunk) FOR(e, kPerChunk) sums[i][e] = fma(element(from_a, d), element(from_b[s * kPerChunk + d], e), sums[i][e]);
    }
  }

  FOR(i, TILE_M) FOR(e, kPerChunk) {
    [[unroll]] for (uint offset = kAcross; offset < WIDTH; offset *= 2) sums[i][e] += subgroupShuffleXor(sums[i][e], offset);
    if (t % kTeam < kAcross) team_sums[t / kTeam][i][t % kAcross * kPerChunk + e] = sums[i][e];
  }
  barrier();
  for (uint at = t; at < TILE_M * TILE_N; at += BLOCK) {
    float total = 0;
    FOR(team, kTeams) total += team_sums[team][at / TILE_N][at % TILE_N];
    c[(first_row() + origin.y + at / TILE_N) * n + origin.x + at % TILE_N] = total;
  }
}
