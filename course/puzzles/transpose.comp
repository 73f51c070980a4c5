#version 450
// Set y[column][row] to x[row][column], for a matrix of 16 by 16.

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer X { int x[]; };
layout(binding = 1) buffer Y { int y[]; };

shared int tile[8][8];

void main() {
  const uint tx = gl_LocalInvocationID.x, ty = gl_LocalInvocationID.y;
  const uint left = gl_WorkGroupID.x * 8, top = gl_WorkGroupID.y * 8;
  // BEGIN SOLUTION
  tile[ty][tx] = x[(top + ty) * 16 + left + tx];
  barrier();
  y[(left + ty) * 16 + top + tx] = tile[tx][ty];
  // END SOLUTION
}
