// Each warp counts its own elements, and one lane adds that to the total.
__global__ void count_above(const float* x, unsigned* total, unsigned n, float threshold) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  bool above = false;
  if (i < n) above = x[i] > threshold;
  const unsigned count = __popc(__ballot_sync(~0u, above));
  if (threadIdx.x % warpSize == 0) atomicAdd(total, count);
}
