#version 450
// Each block of 4x8 threads adds up its 32 elements.
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 4, local_size_y = 8) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) buffer Sums { uint sums[]; };

void main() {
  const uint index = gl_LocalInvocationIndex;
  const uint sum = subgroupAdd(x[gl_WorkGroupID.x * 32 + index]);
  const bool leads = subgroupElect();
  if (leads) atomicAdd(sums[gl_WorkGroupID.x], sum);
}
