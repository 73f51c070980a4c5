#version 450
// Each block adds up its 128 elements.
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) buffer Sums { uint sums[]; };

void main() {
  uint sum = x[gl_GlobalInvocationID.x];
  for (uint offset = 16; offset > 0; offset /= 2) {
    sum += subgroupShuffleXor(sum, offset);
  }
  if (gl_SubgroupInvocationID == 0) atomicAdd(sums[gl_WorkGroupID.x], sum);
}
