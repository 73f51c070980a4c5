// Three ways to add up an array. Atomics on one address queue up, so the fewer the better.
#include "block_sum.cuh"
#include "shared_tree.cuh"

// One atomic for each element.
__global__ void atomic(const float* x, float* sum, unsigned n) {
  const unsigned i = global_index();
  if (i < n) atomicAdd(sum, x[i]);
}

// One for each block, after a tree in shared memory.
__global__ void shared_tree(const float* x, float* sum, unsigned n) {
  const unsigned i = global_index();
  const float total = shared_tree_sum<BLOCK>(i < n ? x[i] : 0.0f);
  if (thread_index() == 0) atomicAdd(sum, total);
}

// One for each block, after a tree of shuffles.
__global__ void shuffle(const float* x, float* sum, unsigned n) {
  const unsigned i = global_index();
  const float total = block_sum(i < n ? x[i] : 0.0f);
  if (thread_index() == 0) atomicAdd(sum, total);
}
