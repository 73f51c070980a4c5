// In each block of 64, set y[i] to x[i] minus the element that mirrors it. Read x once.
__global__ void puzzle(const int* x, int* y) {
  __shared__ int tile[64];
  const unsigned t = threadIdx.x;
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  // BEGIN SOLUTION
  tile[t] = x[i];
  __syncthreads();
  y[i] = tile[t] - tile[63 - t];
  // END SOLUTION
}
