#include <cuda_fp16.h>

// One block for each row.
__global__ void rms_norm(const half* x, const half* weight, half* y, unsigned columns,
                         float epsilon) {
  __shared__ float partial[32];
  const unsigned row = blockIdx.x * columns;

  float squares = 0;
  for (unsigned i = threadIdx.x; i < columns; i += blockDim.x) {
    squares += float(x[row + i]) * float(x[row + i]);
  }
  for (int mask = 16; mask > 0; mask /= 2) squares += __shfl_xor_sync(~0u, squares, mask);
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = squares;
  __syncthreads();

  float total = 0;
  for (unsigned warp = 0; warp < blockDim.x / 32; ++warp) total += partial[warp];
  const float scale = rsqrtf(total / columns + epsilon);
  for (unsigned i = threadIdx.x; i < columns; i += blockDim.x) {
    y[row + i] = half(float(x[row + i]) * scale * float(weight[i]));
  }
}
