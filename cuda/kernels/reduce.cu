// Sums n elements of type T in one launch, at the speed of memory. The order of the additions is
// fixed by n, BLOCK, ITEMS and the grid alone, so floats give the same bits at every width, if
// the device rounds to nearest. CUDA promises that, and Vulkan does not.
#include "block_sum.cuh"

#if IS_FLOAT
using T = float;
#else
using T = unsigned;
#endif

struct alignas(16) Quad {
  T x, y, z, w;
};

__device__ void accumulate(Quad& sum, const Quad& quad) {
  sum = {sum.x + quad.x, sum.y + quad.y, sum.z + quad.z, sum.w + quad.w};
}

// The blocks take tiles in turn. All of a tile's 16-byte loads are in flight before the first is
// used.
__device__ T thread_sum(const T* __restrict__ x, unsigned n) {
  constexpr unsigned kTile = BLOCK * ITEMS;
  const Quad* quads = reinterpret_cast<const Quad*>(x);
  const unsigned count = n / 4;
  Quad sum = {};
  unsigned start = blockIdx.x * kTile;
  for (; start + kTile <= count; start += gridDim.x * kTile) {
    Quad loaded[ITEMS];
#pragma unroll
    for (unsigned item = 0; item < ITEMS; ++item)
      loaded[item] = quads[start + item * BLOCK + thread_index()];
#pragma unroll
    for (unsigned item = 0; item < ITEMS; ++item) accumulate(sum, loaded[item]);
  }
  if (start < count) {
    Quad loaded[ITEMS] = {};
#pragma unroll
    for (unsigned item = 0; item < ITEMS; ++item) {
      const unsigned i = start + item * BLOCK + thread_index();
      if (i < count) loaded[item] = quads[i];
    }
#pragma unroll
    for (unsigned item = 0; item < ITEMS; ++item) accumulate(sum, loaded[item]);
  }

  T total = (sum.x + sum.y) + (sum.z + sum.w);
  if (global_index() < n % 4) total += x[count * 4 + global_index()];
  return total;
}

// The last block to finish adds up the blocks' sums, and leaves `finished` at 0 for the next call.
__global__ void __launch_bounds__(BLOCK)
    reduce(const T* __restrict__ x, T* y, T* partials, unsigned* finished, unsigned n) {
  __shared__ bool is_last;
  const T partial = block_sum(thread_sum(x, n));
  if (gridDim.x == 1) {
    if (thread_index() == 0) *y = partial;
    return;
  }
  if (thread_index() == 0) {
    partials[blockIdx.x] = partial;
    __threadfence();
    is_last = atomicAdd(finished, 1) == gridDim.x - 1;
    __threadfence();
  }
  __syncthreads();
  if (!is_last) return;

  T total = 0;
  for (unsigned i = thread_index(); i < gridDim.x; i += BLOCK) total += __ldcg(&partials[i]);
  total = block_sum(total);
  if (thread_index() == 0) {
    *y = total;
    *finished = 0;
  }
}
