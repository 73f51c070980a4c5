#version 450
// Set sums[t] to the sum of row t of a matrix of 32 by 32.

layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer X { int x[]; };
layout(binding = 1) buffer Sums { int sums[]; };

shared int tile[32 * 33];

void main() {
  const uint t = gl_LocalInvocationID.x;
  // BEGIN SOLUTION
  for (uint row = 0; row < 32; ++row) tile[row * 33 + t] = x[row * 32 + t];
  barrier();
  int sum = 0;
  for (uint column = 0; column < 32; ++column) sum += tile[t * 33 + column];
  sums[t] = sum;
  // END SOLUTION
}
