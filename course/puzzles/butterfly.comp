#version 450
// Set y[i] to the largest element of its warp.
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_shader_subgroup_shuffle : require

layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer X { int x[]; };
layout(binding = 1) buffer Y { int y[]; };

void main() {
  const uint width = gl_SubgroupSize;
  const uint lane = gl_SubgroupInvocationID;
  const uint i = gl_SubgroupID * width + lane;
  // BEGIN SOLUTION
  int largest = x[i];
  for (uint offset = 1; offset < width; offset *= 2)
    largest = max(largest, subgroupShuffleXor(largest, offset));
  y[i] = largest;
  // END SOLUTION
}
