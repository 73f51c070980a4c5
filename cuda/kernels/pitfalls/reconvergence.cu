// Each of a block's first 64 threads halves its element until 3 divides it or it is 1.
// Each block counts those that end at 1.
__global__ void count_ones(const unsigned* x, unsigned* counts) {
  if (threadIdx.x < 64) {
    unsigned value = x[blockIdx.x * 128 + threadIdx.x];
    while (value > 1 && value % 3 != 0) value /= 2;
    const unsigned count = __popc(__ballot_sync(~0u, value == 1));
    if (threadIdx.x % 32 == 0) atomicAdd(&counts[blockIdx.x], count);
  }
}
