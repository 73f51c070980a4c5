// Set each y[i] to -x[i], for n elements. There are fewer threads than that.
__global__ void puzzle(const int* x, int* y, unsigned n) {
  const unsigned first = blockIdx.x * blockDim.x + threadIdx.x;
  // BEGIN SOLUTION
  const unsigned threads = gridDim.x * blockDim.x;
  for (unsigned i = first; i < n; i += threads) y[i] = -x[i];
  // END SOLUTION
}
