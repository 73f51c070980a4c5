#version 450
// The least element so far, in each block of 128.
#extension GL_KHR_shader_subgroup_shuffle_relative : require
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };

shared uint warp_min[128];

// For a pipeline that requires full subgroups.
void main() {
  const uint lane = gl_SubgroupInvocationID;
  const uint warp = gl_SubgroupID;
  const uint i = gl_WorkGroupID.x * 128 + warp * gl_SubgroupSize + lane;
  uint least = x[i];
  for (uint offset = 1; offset < gl_SubgroupSize; offset *= 2) {
    const uint below = subgroupShuffleUp(least, offset);
    least = min(least, below);
  }
  if (lane == gl_SubgroupSize - 1) warp_min[warp] = least;
  barrier();
  for (uint w = 0; w < warp; ++w) least = min(least, warp_min[w]);
  y[i] = least;
}
