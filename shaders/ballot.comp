#version 450
// Each lane votes on whether its element is odd. A ballot gathers a warp's votes into one mask.
#include "lanes.glsl"

layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Masks { uint masks[]; };
layout(binding = 2) writeonly buffer Counts { uint counts[]; };
layout(push_constant) uniform Args { uint n; };

void main() {
  const uint i = global_index();
  const uvec4 mask = subgroupBallot(i < n && x[i] % 2 == 1);
  if (lane() != 0 || i >= n) return;

  const uint words = (kWidth + 31) / 32;  // The first word alone would lose lanes past 32.
  [[unroll]] for (uint word = 0; word < words; ++word) masks[i / kWidth * words + word] = mask[word];
  counts[i / kWidth] = subgroupBallotBitCount(mask);
}
