// Each block of 4x8 threads adds up its 32 elements.
__global__ void tile_sum(const unsigned* x, unsigned* sums) {
  const unsigned index = threadIdx.y * 4 + threadIdx.x;
  unsigned sum = x[blockIdx.x * 32 + index];
  for (unsigned offset = 16; offset > 0; offset /= 2) {
    sum += __shfl_xor_sync(~0u, sum, offset);
  }
  const bool leads = index % warpSize == 0;
  if (leads) atomicAdd(&sums[blockIdx.x], sum);
}
