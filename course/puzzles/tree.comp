#version 450
// Set sums[b] to the sum of the 64 elements of block b.

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { int x[]; };
layout(binding = 1) buffer Sums { int sums[]; };

shared int tree[64];

void main() {
  const uint t = gl_LocalInvocationID.x;
  const uint i = gl_GlobalInvocationID.x;
  // BEGIN SOLUTION
  tree[t] = x[i];
  for (uint stride = 32; stride > 0; stride /= 2) {
    barrier();
    if (t < stride) tree[t] += tree[t + stride];
  }
  if (t == 0) sums[gl_WorkGroupID.x] = tree[0];
  // END SOLUTION
}
