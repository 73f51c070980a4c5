#include "lanes.glsl"

// Halves a block's values in shared memory, with no warp operation. Every thread gets the sum.
shared float tree[gl_WorkGroupSize.x];
float shared_tree_sum(float value) {
  tree[thread_index()] = value;
  barrier();
  for (uint stride = gl_WorkGroupSize.x / 2; stride > 0; stride /= 2) {
    if (thread_index() < stride) tree[thread_index()] += tree[thread_index() + stride];
    barrier();
  }
  return tree[0];
}
