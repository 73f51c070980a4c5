// Halves a positive number, which may be tiny.
__global__ void halve(const float* x, float* y) {
  const unsigned i = blockIdx.x * 128 + threadIdx.x;
  y[i] = x[i] * 0.5f;
}
