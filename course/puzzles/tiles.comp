#version 450
// Set c to the matrix product of a and b, which are 8 by 8, in tiles of 4 by 4.

layout(local_size_x = 4, local_size_y = 4) in;
layout(binding = 0) readonly buffer A { int a[]; };
layout(binding = 1) readonly buffer B { int b[]; };
layout(binding = 2) buffer C { int c[]; };

shared int a_tile[4][4];
shared int b_tile[4][4];

void main() {
  const uint tx = gl_LocalInvocationID.x, ty = gl_LocalInvocationID.y;
  const uint column = gl_GlobalInvocationID.x;
  const uint row = gl_GlobalInvocationID.y;
  // BEGIN SOLUTION
  int sum = 0;
  for (uint start = 0; start < 8; start += 4) {
    a_tile[ty][tx] = a[row * 8 + start + tx];
    b_tile[ty][tx] = b[(start + ty) * 8 + column];
    barrier();
    for (uint k = 0; k < 4; ++k) sum += a_tile[ty][k] * b_tile[k][tx];
    barrier();
  }
  c[row * 8 + column] = sum;
  // END SOLUTION
}
