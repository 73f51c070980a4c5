#version 450
// Three ways to add up an array. Atomics on one address queue up, so the fewer the better.
#extension GL_EXT_shader_atomic_float : require
#define T float
#include "block_sum.glsl"
#include "shared_tree.glsl"

layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer Sum { float sum; };
layout(push_constant) uniform Args { uint n; };

// One atomic for each element.
void atomic() {
  const uint i = global_index();
  if (i < n) atomicAdd(sum, x[i]);
}

// One for each block, after a tree in shared memory.
void shared_tree() {
  const uint i = global_index();
  const float total = shared_tree_sum(i < n ? x[i] : 0.0);
  if (thread_index() == 0) atomicAdd(sum, total);
}

// One for each block, after a tree of shuffles.
void shuffle() {
  const uint i = global_index();
  const float total = block_sum(i < n ? x[i] : 0.0);
  if (thread_index() == 0) atomicAdd(sum, total);
}

void main() { KERNEL(); }
