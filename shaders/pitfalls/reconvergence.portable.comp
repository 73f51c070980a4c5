#version 450
// Each of a block's first 64 threads halves its element until 3 divides it or it is 1.
// Each block counts those that end at 1.
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) buffer Counts { uint counts[]; };

void main() {
  if (gl_LocalInvocationID.x < 64) {
    uint value = x[gl_GlobalInvocationID.x];
    while (value > 1 && value % 3 != 0) value /= 2;
    const uint count = subgroupBallotBitCount(subgroupBallot(value == 1));
    if (subgroupElect()) atomicAdd(counts[gl_WorkGroupID.x], count);
  }
}
