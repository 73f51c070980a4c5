#version 450
// The least element of each row. A row has `n` elements, fewer than a block has threads.
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) buffer Y { uint y[]; };
layout(push_constant) uniform Args { uint n; };

// For a pipeline that requires full subgroups.
void main() {
  const uint i = gl_LocalInvocationIndex;
  if (i >= n) return;
  uint least = x[gl_WorkGroupID.x * n + i];
  for (uint offset = gl_SubgroupSize / 2; offset > 0; offset /= 2) {
    least = min(least, subgroupShuffleXor(least, offset));
  }
  if (subgroupElect()) atomicMin(y[gl_WorkGroupID.x], least);
}
