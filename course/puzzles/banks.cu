// Set sums[t] to the sum of row t of a matrix of 32 by 32.
__global__ void puzzle(const int* x, int* sums) {
  __shared__ int tile[32 * 33];
  const unsigned t = threadIdx.x;
  // BEGIN SOLUTION
  for (unsigned row = 0; row < 32; ++row) tile[row * 33 + t] = x[row * 32 + t];
  __syncthreads();
  int sum = 0;
  for (unsigned column = 0; column < 32; ++column) sum += tile[t * 33 + column];
  sums[t] = sum;
  // END SOLUTION
}
