#version 450
// Set y[i] to x[0] + ... + x[i], for 64 elements.

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { int x[]; };
layout(binding = 1) buffer Y { int y[]; };

shared int sums[64];

void main() {
  const uint t = gl_LocalInvocationID.x;
  // BEGIN SOLUTION
  int sum = x[t];
  for (uint offset = 1; offset < 64; offset *= 2) {
    sums[t] = sum;
    barrier();
    if (t >= offset) sum += sums[t - offset];
    barrier();
  }
  y[t] = sum;
  // END SOLUTION
}
