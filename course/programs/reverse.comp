#version 450

layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer X { int x[]; };
layout(binding = 1) writeonly buffer Y { int y[]; };

void main() {
  const uint i = gl_LocalInvocationID.x;
  y[i] = x[gl_WorkGroupSize.x - 1 - i];
}
