// Adds up the PARTS of a product whose k was split, and cuts whole tiles down to its true size. The
// order of the additions is fixed, so a result repeats, which one made with atomics would not.
#include "unrolled.cuh"

struct alignas(4 * RUN) Run {
  WORD at[RUN];
};

// Sums the first `size_x` runs of each of `size_y` lines. Lines lie `pitch` apart, and parts
// `lines`.
__global__ void sum(const Run* source, Run* target, unsigned size_x, unsigned size_y,
                    unsigned pitch, unsigned lines) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
#ifdef STARTS_EARLY  // as the product's blocks end, and not after the last
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
  if (x >= size_x || y >= size_y) return;
  Run parts[PARTS];
  FOR(part, PARTS) parts[part] = source[(part * lines + y) * pitch + x];
  FOR(part, PARTS - 1)
    FOR(e, RUN) parts[0].at[e] += parts[part + 1].at[e];
  target[y * size_x + x] = parts[0];
}
