// Set sums[b] to the sum of the 64 elements of block b.
__global__ void puzzle(const int* x, int* sums) {
  __shared__ int tree[64];
  const unsigned t = threadIdx.x;
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  // BEGIN SOLUTION
  tree[t] = x[i];
  for (unsigned stride = 32; stride > 0; stride /= 2) {
    __syncthreads();
    if (t < stride) tree[t] += tree[t + stride];
  }
  if (t == 0) sums[blockIdx.x] = tree[0];
  // END SOLUTION
}
