#version 450
// The nearest integer, with halves away from zero.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { int y[]; };

void main() {
  const uint i = gl_GlobalInvocationID.x;
  y[i] = int(round(x[i]));
}
