// A dot product. Each thread strides over the arrays, each block adds up its threads, and the
// kernels differ in how the blocks are joined.
#include "block_sum.cuh"
#include "shared_tree.cuh"

struct Join {
  unsigned lock;
  volatile float locked_sum;
  float fallback_sum;
};

__device__ float products(const float* a, const float* b, unsigned n) {
  float sum = 0.0f;
  for (unsigned i = global_index(); i < n; i += gridDim.x * BLOCK) sum += a[i] * b[i];
  return sum;
}

// One thread a block takes the lock: a whole warp that tried could starve in Vulkan. No block is
// promised progress while another spins, so one that runs out of spins adds atomically elsewhere.
__global__ void with_lock(const float* a, const float* b, float* result, Join* join, unsigned n,
                          unsigned spins) {
  const float sum = shared_tree_sum<BLOCK>(products(a, b, n));
  if (thread_index() != 0) return;

  bool locked = false;
  for (unsigned spin = 0; spin < spins && !locked; ++spin)
    locked = atomicCAS(&join->lock, 0, 1) == 0;
  if (locked) {
    __threadfence();
    join->locked_sum = join->locked_sum + sum;
    __threadfence();
    atomicExch(&join->lock, 0);
  } else {
    atomicAdd(&join->fallback_sum, sum);
  }
}

__global__ void after_lock(const float* a, const float* b, float* result, Join* join, unsigned n,
                           unsigned spins) {
  if (thread_index() == 0) *result = join->locked_sum + join->fallback_sum;
}

__global__ void with_atomic(const float* a, const float* b, float* result, Join* join, unsigned n,
                            unsigned spins) {
  const float sum = shared_tree_sum<BLOCK>(products(a, b, n));
  if (thread_index() == 0) atomicAdd(result, sum);
}

__global__ void with_shuffles(const float* a, const float* b, float* result, Join* join, unsigned n,
                              unsigned spins) {
  const float sum = block_sum(products(a, b, n));
  if (thread_index() == 0) atomicAdd(result, sum);
}
