// a / b, of positive numbers whose quotient is normal.
__global__ void divide(const float* a, const float* b, float* y) {
  const unsigned i = blockIdx.x * 128 + threadIdx.x;
  y[i] = a[i] / b[i];
}
