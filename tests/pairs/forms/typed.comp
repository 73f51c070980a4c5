#version 450
#extension GL_KHR_shader_subgroup_basic : require

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const int kShift = 0;
layout(constant_id = 2) const float kGain = 1.0;
layout(constant_id = 3) const bool kAddWidth = false;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
layout(push_constant) uniform Args { uint n; };

shared uint stage[gl_WorkGroupSize.x];

void main() {
  const uint i = gl_GlobalInvocationID.x;
  const uint width = kAddWidth ? gl_SubgroupSize : 0;
  stage[gl_LocalInvocationID.x] = i < n ? uint(kGain * x[i]) + kShift + width : 0;
  if (i < n) y[i] = stage[gl_LocalInvocationID.x];
}
