#version 450
// Set c to the matrix product of a and b. All three are n by n.

layout(local_size_x = 4, local_size_y = 4) in;
layout(binding = 0) readonly buffer A { int a[]; };
layout(binding = 1) readonly buffer B { int b[]; };
layout(binding = 2) buffer C { int c[]; };
layout(push_constant) uniform Args { uint n; };

void main() {
  const uint column = gl_GlobalInvocationID.x;
  const uint row = gl_GlobalInvocationID.y;
  // BEGIN SOLUTION
  if (row >= n || column >= n) return;
  int sum = 0;
  for (uint k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
  // END SOLUTION
}
