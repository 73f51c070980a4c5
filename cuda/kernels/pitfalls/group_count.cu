// The squares of the first `n` numbers.
__global__ void squares(unsigned* y, unsigned n) {
  const unsigned i = blockIdx.x * 32 + threadIdx.x;
  if (i < n) y[i] = i * i;
}
