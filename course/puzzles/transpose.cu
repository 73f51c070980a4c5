// Set y[column][row] to x[row][column], for a matrix of 16 by 16.
__global__ void puzzle(const int* x, int* y) {
  __shared__ int tile[8][8];
  const unsigned tx = threadIdx.x, ty = threadIdx.y;
  const unsigned left = blockIdx.x * 8, top = blockIdx.y * 8;
  // BEGIN SOLUTION
  tile[ty][tx] = x[(top + ty) * 16 + left + tx];
  __syncthreads();
  y[(left + ty) * 16 + top + tx] = tile[tx][ty];
  // END SOLUTION
}
