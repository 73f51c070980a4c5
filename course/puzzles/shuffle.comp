#version 450
// Set y[i] to x[i] minus the next lane's element. The last lane of a warp takes the first's.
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
  const int own = x[i];
  y[i] = own - subgroupShuffle(own, (lane + 1) % width);
  // END SOLUTION
}
