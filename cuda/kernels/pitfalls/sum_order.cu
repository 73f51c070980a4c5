// Each block adds up its 32 floats.
__global__ void float_sum(const float* x, float* sums) {
  float sum = x[blockIdx.x * 32 + threadIdx.x];
  for (unsigned offset = 16; offset > 0; offset /= 2) {
    sum += __shfl_xor_sync(~0u, sum, offset);
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}
