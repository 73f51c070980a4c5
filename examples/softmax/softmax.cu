// One block for each row.
__shared__ float partial[32];

__device__ float block_max(float value) {
  for (int mask = 16; mask > 0; mask /= 2) value = fmaxf(value, __shfl_xor_sync(~0u, value, mask));
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = value;
  __syncthreads();
  for (unsigned warp = 0; warp < blockDim.x / 32; ++warp) value = fmaxf(value, partial[warp]);
  __syncthreads();
  return value;
}

__device__ float block_sum(float value) {
  for (int mask = 16; mask > 0; mask /= 2) value += __shfl_xor_sync(~0u, value, mask);
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = value;
  __syncthreads();
  float sum = 0;
  for (unsigned warp = 0; warp < blockDim.x / 32; ++warp) sum += partial[warp];
  return sum;
}

__global__ void softmax(const float* x, float* y, unsigned columns) {
  const unsigned begin = blockIdx.x * columns + threadIdx.x;
  const unsigned end = (blockIdx.x + 1) * columns;

  float largest = -3.4e38f;
  for (unsigned i = begin; i < end; i += blockDim.x) largest = fmaxf(largest, x[i]);
  largest = block_max(largest);

  float sum = 0;
  for (unsigned i = begin; i < end; i += blockDim.x) sum += expf(x[i] - largest);
  sum = block_sum(sum);

  for (unsigned i = begin; i < end; i += blockDim.x) y[i] = expf(x[i] - largest) / sum;
}
