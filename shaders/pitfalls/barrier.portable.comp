#version 450
// Each block of 32 threads reverses its elements through shared memory.
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };

shared uint tile[32];

void main() {
  const uint i = gl_GlobalInvocationID.x;
  tile[gl_LocalInvocationID.x] = x[i];
  barrier();
  y[i] = tile[31 - gl_LocalInvocationID.x];
}
