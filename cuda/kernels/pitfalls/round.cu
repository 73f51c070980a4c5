// The nearest integer, with halves away from zero.
__global__ void nearest(const float* x, int* y) {
  const unsigned i = blockIdx.x * 128 + threadIdx.x;
  y[i] = int(roundf(x[i]));
}
