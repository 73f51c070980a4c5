#version 450
// Each block of 2x16 threads adds up its 32 elements by a prefix sum,
// whose last lane holds the total.
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 2, local_size_y = 16) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) buffer Totals { uint totals[]; };

void main() {
  const uint index = gl_LocalInvocationIndex;
  const uint sum = subgroupInclusiveAdd(x[gl_WorkGroupID.x * 32 + index]);
  const uint last = subgroupBallotFindMSB(subgroupBallot(true));
  if (gl_SubgroupInvocationID == last) atomicAdd(totals[gl_WorkGroupID.x], sum);
}
