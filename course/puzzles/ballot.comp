#version 450
// Set y[i] to the number of positive elements in the lanes below this one.
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_shader_subgroup_ballot : require

layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer X { int x[]; };
layout(binding = 1) buffer Y { int y[]; };

void main() {
  const uint width = gl_SubgroupSize;
  const uint lane = gl_SubgroupInvocationID;
  const uint i = gl_SubgroupID * width + lane;
  // BEGIN SOLUTION
  const uvec4 votes = subgroupBallot(x[i] > 0);
  y[i] = int(subgroupBallotExclusiveBitCount(votes));
  // END SOLUTION
}
