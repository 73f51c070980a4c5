// Each block counts its odd elements.
__global__ void count_odd(const unsigned* x, unsigned* counts) {
  const bool odd = x[blockIdx.x * 128 + threadIdx.x] % 2 == 1;
  const unsigned count = __popc(__ballot_sync(~0u, odd));
  if (threadIdx.x % 32 == 0) atomicAdd(&counts[blockIdx.x], count);
}
