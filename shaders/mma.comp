#version 450
// A chain of matrix products, each added to the last one's sums. `b` has three matrices, by columns:
// two that cancel, so that the sums stay small enough to be exact, and one that moves them a little.
#include "matrices.glsl"

layout(binding = 0) readonly buffer A { IN a[]; };
layout(binding = 1) readonly buffer B { IN b[]; };
layout(binding = 2) writeonly buffer Y { SUM y[]; };
layout(push_constant) uniform Args { uint rounds; };

void main() {
  FragmentA from_a;
  FragmentB up, down, drift;
  coopMatLoad(from_a, a, 0, MK, kByRows);
  coopMatLoad(up, b, 0, MK, kByColumns);
  coopMatLoad(down, b, MN * MK, MK, kByColumns);
  coopMatLoad(drift, b, 2 * MN * MK, MK, kByColumns);
  FragmentC sums = FragmentC(0);

  [[dont_unroll]] for (uint round = 0; round < rounds; ++round) {
    [[unroll]] for (int step = 0; step < STEPS; step += 2) {
      sums = coopMatMulAdd(from_a, up, sums);
      sums = coopMatMulAdd(from_a, down, sums);
    }
    sums = coopMatMulAdd(from_a, drift, sums);
  }
  coopMatStore(sums, y, global_index() / kWidth * MM * MN, MN, kByRows);
}
