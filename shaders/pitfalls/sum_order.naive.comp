#version 450
// Each block adds up its 32 floats.
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Sums { float sums[]; };

shared float parts[32];

void main() {
  const float part = subgroupAdd(x[gl_GlobalInvocationID.x]);
  if (subgroupElect()) parts[gl_SubgroupID] = part;
  barrier();
  float sum = 0.0;
  for (uint s = 0; s < gl_NumSubgroups; ++s) sum += parts[s];
  if (gl_LocalInvocationID.x == 0) sums[gl_WorkGroupID.x] = sum;
}
