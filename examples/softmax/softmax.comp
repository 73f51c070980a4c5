#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require

layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };
layout(push_constant) uniform Args { uint columns; };

// One workgroup for each row. A subgroup may be of any width, so there is room for many.
shared float partial[gl_WorkGroupSize.x];

float block_max(float value) {
  value = subgroupMax(value);
  if (subgroupElect()) partial[gl_SubgroupID] = value;
  barrier();
  for (uint warp = 0; warp < gl_NumSubgroups; ++warp) value = max(value, partial[warp]);
  barrier();
  return value;
}

float block_sum(float value) {
  value = subgroupAdd(value);
  if (subgroupElect()) partial[gl_SubgroupID] = value;
  barrier();
  float sum = 0;
  for (uint warp = 0; warp < gl_NumSubgroups; ++warp) sum += partial[warp];
  return sum;
}

void main() {
  const uint begin = gl_WorkGroupID.x * columns + gl_LocalInvocationID.x;
  const uint end = (gl_WorkGroupID.x + 1) * columns;

  float largest = -3.4e38;
  for (uint i = begin; i < end; i += gl_WorkGroupSize.x) largest = max(largest, x[i]);
  largest = block_max(largest);

  float sum = 0;
  for (uint i = begin; i < end; i += gl_WorkGroupSize.x) sum += exp(x[i] - largest);
  sum = block_sum(sum);

  for (uint i = begin; i < end; i += gl_WorkGroupSize.x) y[i] = exp(x[i] - largest) / sum;
}
