#version 450
// Where each thread of one block sits: by formula, and as the hardware reports it.
#include "lanes.glsl"

layout(binding = 0) writeonly buffer Formula { uint formula[]; };
layout(binding = 1) writeonly buffer Hardware { uint hardware[]; };

void main() {
  const uvec3 id = gl_LocalInvocationID;
  const uvec3 size = gl_WorkGroupSize;
  const uint slot = 3 * ((id.x * size.y + id.y) * size.z + id.z);

  // x varies fastest, then y, then z.
  const uint index = (id.z * size.y + id.y) * size.x + id.x;
  formula[slot + 0] = index;
  formula[slot + 1] = index / kWidth;
  formula[slot + 2] = index % kWidth;

  // The leader is the index that the warp's first lane holds. Vulkan does not promise that any of
  // these agree with the formula.
  const uint leader = subgroupBroadcastFirst(index);
  hardware[slot + 0] = leader;
  hardware[slot + 1] = gl_SubgroupID;
  hardware[slot + 2] = gl_SubgroupInvocationID;
}
