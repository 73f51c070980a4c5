// x[i] is about d * qs[i], where the block's largest magnitude becomes 127.
#include <cuda_fp16.h>

struct Block {
  __half d;
  signed char qs[32];
};

__global__ void quantise(const float* x, Block* y) {
  __shared__ unsigned largest;  // The bits of floats that are not negative have the floats' order.
  if (threadIdx.x == 0) largest = 0;
  __syncthreads();

  const float value = x[blockIdx.x * 32 + threadIdx.x];
  atomicMax(&largest, __float_as_uint(fabsf(value)));
  __syncthreads();

  const float d = __uint_as_float(largest) / 127.0f;
  y[blockIdx.x].qs[threadIdx.x] = int(d == 0.0f ? 0.0f : floorf(value / d + 0.5f));
  if (threadIdx.x == 0) y[blockIdx.x].d = __float2half(d);
}
