// Each block of 2x16 threads adds up its 32 elements by a prefix sum,
// whose last lane holds the total.
__global__ void tile_total(const unsigned* x, unsigned* totals) {
  const unsigned index = threadIdx.y * 2 + threadIdx.x;
  unsigned sum = x[blockIdx.x * 32 + index];
  for (unsigned offset = 1; offset < warpSize; offset *= 2) {
    const unsigned below = __shfl_up_sync(~0u, sum, offset);
    if (index >= offset) sum += below;
  }
  const unsigned last = warpSize - 1;
  if (index == last) atomicAdd(&totals[blockIdx.x], sum);
}
