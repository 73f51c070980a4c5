#version 450
// Set c[i] to a[i] + b[i], for n elements. The threads come in 3 blocks of 8.

layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer A { int a[]; };
layout(binding = 1) readonly buffer B { int b[]; };
layout(binding = 2) buffer C { int c[]; };
layout(push_constant) uniform Args { uint n; };

void main() {
  // BEGIN SOLUTION
  const uint i = gl_GlobalInvocationID.x;
  if (i < n) c[i] = a[i] + b[i];
  // END SOLUTION
}
