#version 450
// A wrapping prefix sum that reads and writes each element once. A tile waits in registers while
// its block looks back.
#include "single_pass.glsl"
#include "library.glsl"

layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 0) readonly buffer XQuads { uvec4 x_quads[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
layout(binding = 1) writeonly buffer YQuads { uvec4 y_quads[]; };
layout(push_constant) uniform Args { uint n, max_spins, silent; LIBRARY_ARGS };
#include "library_count.glsl"

const uint kTile = BLOCK * ITEMS * 4;
uint weight(uint element) { return element; }

#include "look_back.glsl"

void main() {
  const uint tile = claim_tile();
  if (tile * kTile >= n) return;
  const bool is_whole = n - tile * kTile >= kTile;

  // Each warp has one stretch of the tile, and loads it 16 bytes a lane at a time.
  const uint first = tile * (kTile / 4) + warp() * ITEMS * kWidth + lane();
  uvec4 quads[ITEMS];
  if (is_whole) {
    [[unroll]] for (uint item = 0; item < ITEMS; ++item) quads[item] = x_quads[first + item * kWidth];
  } else {
    [[unroll]] for (uint item = 0; item < ITEMS; ++item) {
      const uint i = 4 * (first + item * kWidth);
      quads[item] = uvec4(i < n ? x[i] : 0, i + 1 < n ? x[i + 1] : 0, i + 2 < n ? x[i + 2] : 0, i + 3 < n ? x[i + 3] : 0);
    }
  }

  uint warp_total = 0;
  [[unroll]] for (uint item = 0; item < ITEMS; ++item) {
    const uvec4 q = quads[item];
    const uint through = warp_total + inclusive_scan(q.x + q.y + q.z + q.w);
    const uvec4 sums = uvec4(through - q.w - q.z - q.y, through - q.w - q.z, through - q.w, through);
    quads[item] = INCLUSIVE != 0 ? sums : uvec4(sums.x - q.x, sums.xyz);
    warp_total = shfl(through, kWidth - 1);
  }

  const uint prefix = warp_prefix(tile, warp_total);
  [[unroll]] for (uint item = 0; item < ITEMS; ++item) {
    const uvec4 q = quads[item] + prefix;
    const uint i = 4 * (first + item * kWidth);
    if (is_whole) {
      y_quads[first + item * kWidth] = q;
    } else {
      if (i < n) y[i] = q.x;
      if (i + 1 < n) y[i + 1] = q.y;
      if (i + 2 < n) y[i + 2] = q.z;
      if (i + 3 < n) y[i + 3] = q.w;
    }
  }
}
