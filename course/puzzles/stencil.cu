// Set y[i] to x[i] + x[i + 1] + x[i + 2]. x has two elements more than y.
__global__ void puzzle(const int* x, int* y) {
  __shared__ int tile[16 + 2];
  const unsigned t = threadIdx.x;
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  // BEGIN SOLUTION
  tile[t] = x[i];
  if (t < 2) tile[16 + t] = x[i + 16];
  __syncthreads();
  y[i] = tile[t] + tile[t + 1] + tile[t + 2];
  // END SOLUTION
}
