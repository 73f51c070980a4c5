#version 450
// Each block counts its odd elements.
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) buffer Counts { uint counts[]; };

void main() {
  const bool odd = x[gl_GlobalInvocationID.x] % 2 == 1;
  const uint count = subgroupBallotBitCount(subgroupBallot(odd));
  if (subgroupElect()) atomicAdd(counts[gl_WorkGroupID.x], count);
}
