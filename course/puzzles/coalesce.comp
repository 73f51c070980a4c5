#version 450
// Set each y[i] to x[i] + 1, for 256 elements, with one warp of 32 threads.

layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer X { int x[]; };
layout(binding = 1) buffer Y { int y[]; };

void main() {
  const uint t = gl_LocalInvocationID.x;
  // BEGIN SOLUTION
  for (uint i = t; i < 256; i += 32) y[i] = x[i] + 1;
  // END SOLUTION
}
