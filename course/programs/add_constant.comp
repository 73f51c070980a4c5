#version 450

layout(local_size_x = 32) in;
layout(binding = 0) buffer X { int x[]; };
layout(push_constant) uniform Args { int constant; uint n; };

void main() {
  const uint i = gl_GlobalInvocationID.x;
  if (i < n) x[i] += constant;
}
