#version 450
// Adds up an array. Atomics on one address queue up, so the fewer the better.
#extension GL_EXT_shader_atomic_float : require
#define T float
#include "block_sum.glsl"

layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer Sum { float sum; };
layout(push_constant) uniform Args { uint n; };

// One atomic for each element.
void atomic() {
  const uint i = gl_GlobalInvocationID.x;
  if (i < n) atomicAdd(sum, x[i]);
}

// One atomic for each block, after a tree in shared memory: in each step, half of the values that
// are left are added to the other half.
shared float tree[BLOCK];
void shared_tree() {
  const uint own = gl_LocalInvocationID.x;
  const uint i = gl_GlobalInvocationID.x;
  tree[own] = i < n ? x[i] : 0.0;
  barrier();  // Nobody reads the tree until everybody has written it.
  for (uint stride = BLOCK / 2; stride > 0; stride /= 2) {
    if (own < stride) tree[own] += tree[own + stride];
    barrier();  // Likewise before the next step.
  }
  if (own == 0) atomicAdd(sum, tree[0]);
}

// One atomic for each block, after a tree of shuffles.
void shuffle() {
  const uint i = global_index();
  const float total = block_sum(i < n ? x[i] : 0.0);
  if (thread_index() == 0) atomicAdd(sum, total);
}

void main() { KERNEL(); }
