// Set y[i] to x[0] + ... + x[i], for 64 elements.
__global__ void puzzle(const int* x, int* y) {
  __shared__ int sums[64];
  const unsigned t = threadIdx.x;
  // BEGIN SOLUTION
  int sum = x[t];
  for (unsigned offset = 1; offset < 64; offset *= 2) {
    sums[t] = sum;
    __syncthreads();
    if (t >= offset) sum += sums[t - offset];
    __syncthreads();
  }
  y[t] = sum;
  // END SOLUTION
}
