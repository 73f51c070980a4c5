#version 450
// Set y[i] to the square of x[i]. There are 8 threads, but only n elements.

layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer X { int x[]; };
layout(binding = 1) buffer Y { int y[]; };
layout(push_constant) uniform Args { uint n; };

void main() {
  const uint i = gl_LocalInvocationID.x;
  // BEGIN SOLUTION
  if (i < n) y[i] = x[i] * x[i];
  // END SOLUTION
}
