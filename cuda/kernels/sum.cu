// Adds up an array. Atomics on one address queue up, so the fewer the better.
#include "block_sum.cuh"

// One atomic for each element.
__global__ void atomic(const float* x, float* sum, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(sum, x[i]);
}

// One atomic for each block, after a tree in shared memory: in each step, half of the values that
// are left are added to the other half.
__global__ void shared_tree(const float* x, float* sum, unsigned n) {
  __shared__ float tree[BLOCK];
  const unsigned own = threadIdx.x;
  const unsigned i = blockIdx.x * blockDim.x + own;
  tree[own] = i < n ? x[i] : 0.0f;
  __syncthreads();  // Nobody reads the tree until everybody has written it.
  for (unsigned stride = BLOCK / 2; stride > 0; stride /= 2) {
    if (own < stride) tree[own] += tree[own + stride];
    __syncthreads();  // Likewise before the next step.
  }
  if (own == 0) atomicAdd(sum, tree[0]);
}

// One atomic for each block, after a tree of shuffles.
__global__ void shuffle(const float* x, float* sum, unsigned n) {
  const unsigned i = global_index();
  const float total = block_sum(i < n ? x[i] : 0.0f);
  if (thread_index() == 0) atomicAdd(sum, total);
}
