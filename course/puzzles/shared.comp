#version 450
// In each block of 64, set y[i] to x[i] minus the element that mirrors it. Read x once.

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { int x[]; };
layout(binding = 1) buffer Y { int y[]; };

shared int tile[64];

void main() {
  const uint t = gl_LocalInvocationID.x;
  const uint i = gl_GlobalInvocationID.x;
  // BEGIN SOLUTION
  tile[t] = x[i];
  barrier();
  y[i] = tile[t] - tile[63 - t];
  // END SOLUTION
}
