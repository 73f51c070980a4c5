#version 450
// Set y[i] to exp(x[i]) over the sum of exp of its row. Each block has a row of 32.

layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer Y { float y[]; };

shared float tree[32];

void main() {
  const uint t = gl_LocalInvocationID.x;
  const uint i = gl_GlobalInvocationID.x;
  // BEGIN SOLUTION
  const float own = x[i];
  tree[t] = own;
  for (uint stride = 16; stride > 0; stride /= 2) {
    barrier();
    if (t < stride) tree[t] = max(tree[t], tree[t + stride]);
  }
  barrier();
  const float weight = exp(own - tree[0]);
  barrier();
  tree[t] = weight;
  for (uint stride = 16; stride > 0; stride /= 2) {
    barrier();
    if (t < stride) tree[t] += tree[t + stride];
  }
  barrier();
  y[i] = weight / tree[0];
  // END SOLUTION
}
