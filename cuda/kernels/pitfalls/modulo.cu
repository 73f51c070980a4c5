// The remainder after division by 4, with the sign of x.
__global__ void remainder_of(const int* x, int* y) {
  const unsigned i = blockIdx.x * 128 + threadIdx.x;
  y[i] = x[i] % 4;
}
