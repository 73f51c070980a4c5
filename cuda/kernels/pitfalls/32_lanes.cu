// Each block adds up its 128 elements.
__global__ void block_sum(const unsigned* x, unsigned* sums) {
  unsigned sum = x[blockIdx.x * 128 + threadIdx.x];
  for (unsigned offset = 16; offset > 0; offset /= 2) {
    sum += __shfl_xor_sync(~0u, sum, offset);
  }
  if (threadIdx.x % 32 == 0) atomicAdd(&sums[blockIdx.x], sum);
}
