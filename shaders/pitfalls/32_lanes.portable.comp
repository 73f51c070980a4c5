#version 450
// Each block adds up its 128 elements.
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) buffer Sums { uint sums[]; };

void main() {
  const uint sum = subgroupAdd(x[gl_GlobalInvocationID.x]);
  if (subgroupElect()) atomicAdd(sums[gl_WorkGroupID.x], sum);
}
