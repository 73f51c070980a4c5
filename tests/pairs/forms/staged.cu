#include <scaled.h>

extern "C" __global__ void staged(const unsigned* x, unsigned* y, unsigned n) {
  extern __shared__ unsigned stage[];
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) stage[FAR + threadIdx.x] = SCALED(x[i]);
  __syncthreads();
  if (i < n) y[i] = stage[FAR + threadIdx.x];
}
