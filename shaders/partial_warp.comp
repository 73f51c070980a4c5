#version 450
// The same work in blocks of any size. A block is given whole warps, and the lanes that it leaves
// empty cost as much as the ones that it fills.
#include "block_count.glsl"

layout(binding = 0) readonly buffer Seeds { uint seeds[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
layout(binding = 2) writeonly buffer Census { uint census[]; };
layout(push_constant) uniform Args { uint n, steps; };

void main() {
  if (gl_WorkGroupID.x == 0) {
    const uint warps = block_count(subgroupElect());
    const uint lanes = block_count(true);
    if (gl_LocalInvocationID.x == 0) {
      census[0] = warps;
      census[1] = warps * kWidth - lanes;
    }
  }

  const uint i = gl_GlobalInvocationID.x;
  const uint value = churn_repeatedly(seeds[i % SEEDS], 1, steps);
  if (i < n) y[i] = value;
}
