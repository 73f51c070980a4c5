#version 450
// Add to bins[v] the number of elements that equal v. Each is from 0 to 7.

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { int x[]; };
layout(binding = 1) buffer Bins { int bins[]; };

shared int counts[8];

void main() {
  const uint t = gl_LocalInvocationID.x;
  const uint i = gl_GlobalInvocationID.x;
  // BEGIN SOLUTION
  if (t < 8) counts[t] = 0;
  barrier();
  atomicAdd(counts[x[i]], 1);
  barrier();
  if (t < 8) atomicAdd(bins[t], counts[t]);
  // END SOLUTION
}
