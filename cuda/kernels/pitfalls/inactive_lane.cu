// The least element of each row. A row has `n` elements, fewer than a block has threads.
__global__ void row_min(const unsigned* x, unsigned* y, unsigned n) {
  const unsigned i = threadIdx.x;
  unsigned least = i < n ? x[blockIdx.x * n + i] : ~0u;
  for (unsigned offset = warpSize / 2; offset > 0; offset /= 2) {
    least = min(least, __shfl_xor_sync(~0u, least, offset));
  }
  if (i % warpSize == 0) atomicMin(&y[blockIdx.x], least);
}
