#version 450
// Set y[i] to x[i] + x[i + 1] + x[i + 2]. x has two elements more than y.

layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer X { int x[]; };
layout(binding = 1) buffer Y { int y[]; };

shared int tile[16 + 2];

void main() {
  const uint t = gl_LocalInvocationID.x;
  const uint i = gl_GlobalInvocationID.x;
  // BEGIN SOLUTION
  tile[t] = x[i];
  if (t < 2) tile[16 + t] = x[i + 16];
  barrier();
  y[i] = tile[t] + tile[t + 1] + tile[t + 2];
  // END SOLUTION
}
