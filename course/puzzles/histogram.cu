// Add to bins[v] the number of elements that equal v. Each is from 0 to 7.
__global__ void puzzle(const int* x, int* bins) {
  __shared__ int counts[8];
  const unsigned t = threadIdx.x;
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  // BEGIN SOLUTION
  if (t < 8) counts[t] = 0;
  __syncthreads();
  atomicAdd(&counts[x[i]], 1);
  __syncthreads();
  if (t < 8) atomicAdd(&bins[t], counts[t]);
  // END SOLUTION
}
