#version 450
// Each thread halves its element until 3 divides it or it is 1.
// Each block counts the threads that end at 1.
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) buffer Counts { uint counts[]; };

void main() {
  uint value = x[gl_GlobalInvocationID.x];
  while (value > 1 && value % 3 != 0) value /= 2;
  const uint count = subgroupBallotBitCount(subgroupBallot(value == 1));
  if (subgroupElect()) atomicAdd(counts[gl_WorkGroupID.x], count);
}
