#version 450

layout(local_size_x = 8) in;
layout(binding = 0) buffer X { int x[]; };

void main() {
  const uint i = gl_LocalInvocationID.x;
  x[i] *= x[i];
}
