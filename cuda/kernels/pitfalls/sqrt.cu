// The square root of a positive, normal number.
__global__ void square_root(const float* x, float* y) {
  const unsigned i = blockIdx.x * 128 + threadIdx.x;
  y[i] = sqrtf(x[i]);
}
