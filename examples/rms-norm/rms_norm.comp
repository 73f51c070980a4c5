#version 450
#extension GL_EXT_shader_16bit_storage : require
#extension GL_KHR_shader_subgroup_arithmetic : require

// One workgroup for each row. The manifest's `block` sets its size.
layout(local_size_x_id = 0) in;
layout(binding = 0) readonly buffer X { float16_t x[]; };
layout(binding = 1) readonly buffer Weight { float16_t weight[]; };
layout(binding = 2) writeonly buffer Y { float16_t y[]; };
layout(push_constant) uniform Args { uint columns; float epsilon; };

shared float partial[gl_WorkGroupSize.x];

void main() {
  const uint row = gl_WorkGroupID.x * columns;

  float squares = 0;
  for (uint i = gl_LocalInvocationID.x; i < columns; i += gl_WorkGroupSize.x) {
    squares += float(x[row + i]) * float(x[row + i]);
  }
  squares = subgroupAdd(squares);
  if (subgroupElect()) partial[gl_SubgroupID] = squares;
  barrier();

  float total = 0;
  for (uint warp = 0; warp < gl_NumSubgroups; ++warp) total += partial[warp];
  const float scale = inversesqrt(total / columns + epsilon);
  for (uint i = gl_LocalInvocationID.x; i < columns; i += gl_WorkGroupSize.x) {
    y[row + i] = float16_t(float(x[row + i]) * scale * float(weight[i]));
  }
}
