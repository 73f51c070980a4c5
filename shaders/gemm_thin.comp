#version 450
// c = a * b on the matrix units, for a c too small to give each warp a part of its own. Every warp
// sums the whole tile over its share of k, and stages its slabs alone, so the loop has no barrier.
// AHEAD slabs wait in registers, to keep the memory busy.
#include "matrices.glsl"
#include "gemm_tiles.glsl"

layout(binding = 0) readonly buffer A { uvec4 a[]; };
layout(binding = 1) readonly buffer B { uvec4 b[]; };
layout(binding = 2) writeonly buffer C { vec4 c[]; };
layout(push_constant) uniform Args { uint n, k, m; };

const uint kDown = TILE_M / MM, kAcross = TILE_N / MN, kSteps = TILE_K / MK;
const uint kLineA = TILE_K / 8, kLineB = TILE_N / 8, kLineC = TILE_N / 4;  // in chunks
const uint kCopiesA = TILE_M * kLineA / WIDTH, kCopiesB = TILE_K * kLineB / WIDTH;

// A warp's own memory holds a slab of a, then one of b, and at the end MM rows of its sums. The less
// each needs, the more warps a block can have. One more chunk a line keeps a fragment's lines in
// different banks.
const uint kPitchA = kLineA + 1, kPitchB = kLineB + 1, kPitchC = kLineC + 1;
const uint kSlabA = TILE_M * kPitchA, kSlabB = TILE_K * kPitchB, kSums = MM * kPitchC;
const uint kSlab = kSlabA > kSlabB ? kSlabA : kSlabB, kOwn = kSlab > kSums ? kSlab : kSums;
shared uvec4 chunks[WARPS * kOwn];

uvec4 next_a[AHEAD][kCopiesA];
uvec4 next_b[AHEAD][kCopiesB];
FragmentA from_a[kSteps][kDown];
FragmentC sums[kDown][kAcross];

// Rows past the end of a repeat its last, and are not stored.
void fetch(uvec2 origin, uint depth, uint s) {
  FOR(i, kCopiesB) {
    const uint at = i * WIDTH + lane();
    next_b[s][i] = b[(depth + at / kLineB) * (n / 8) + origin.x / 8 + at % kLineB];
  }
  FOR(i, kCopiesA) {
    const uint at = i * WIDTH + lane();
    next_a[s][i] = a[min(origin.y + at / kLineA, m - 1) * (k / 8) + depth / 8 + at % kLineA];
  }
}

// Leaves a's slab in fragments, and b's in the warp's memory.
void stage(uint own, uint s) {
  syncwarp_shared();
  FOR(i, kCopiesA) {
    const uint at = i * WIDTH + lane();
    chunks[own + at / kLineA * kPitchA + at % kLineA] = next_a[s][i];
  }
  syncwarp_shared();
  FOR(step, kSteps) FOR(i, kDown) coopMatLoad(from_a[step][i], chunks, own + i * MM * kPitchA + step * MK / 8, kPitchA, kByRows);
  syncwarp_shared();
  FOR(i, kCopiesB) {
    const uint at = i * WIDTH + lane();
    chunks[own + at / kLineB * kPitchB + at % kLineB] = next_b[s][i];
  }
  syncwarp_shared();
}

void multiply(uint own) {
  FOR(step, kSteps) FOR(j, kAcross) {
    FragmentB from_b;
    coopMatLoad(from_b, chunks, own + step * MK * kPitchB + j * MN / 8, kPitchB, kByRows);
    FOR(i, kDown) sums[i][j] = coopMatMulAdd(from_a[step][i], from_b, sums[i][j]);
  }
}

void main() {
  const uint kStride = WARPS * TILE_K;
  const uvec2 origin = tile_origin();
  const uint first = first_depth(k) + warp() * TILE_K, end = first_depth(k) + part_depth(k);
  const uint own = warp() * kOwn;
  FOR(i, kDown) FOR(j, kAcross) sums[i][j] = FragmentC(0);
  FOR(s, AHEAD) if (first + s * kStride < end) fetch(origin, first + s * kStride, s);

  [[dont_unroll]] for (uint turn = first; turn < end; turn += AHEAD * kStride) {
    FOR(s, AHEAD) {
      const uint depth = turn + s * kStride, later = depth + AHEAD * kStride;
      if (depth < end) {
        stage(own, s);
        if (later < end) fetch(origin, later, s);
        multiply(own);
      }
    }
  }

  // The warps' sums are added in a fixed order.
  FOR(i, kDown) {
    barrier();
    FOR(j, kAcross) coopMatStore(sums[i][j], chunks, own + j * MN / 4, kPitchC, kByRows);
    barrier();
    for (uint at = thread_index(); at < MM * kLineC; at += WARPS * WIDTH) {
      vec4 total = vec4(0);
      FOR(w, WARPS) total += uintBitsToFloat(chunks[w * kOwn + at / kLineC * kPitchC + at % kLineC]);
      const uint row = origin.y + i * MM + at / kLineC;
      if (row < m) c[(first_row() + row) * (n / 4) + origin.x / 4 + at % kLineC] = total;
    }
  }
}
