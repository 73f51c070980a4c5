#version 450
// Set each y[i] to three times x[i]. There are 8 elements, and 8 threads.

layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer X { int x[]; };
layout(binding = 1) buffer Y { int y[]; };

void main() {
  const uint i = gl_LocalInvocationID.x;
  // BEGIN SOLUTION
  y[i] = 3 * x[i];
  // END SOLUTION
}
