// Set c to the matrix product of a and b, which are 8 by 8, in tiles of 4 by 4.
__global__ void puzzle(const int* a, const int* b, int* c) {
  __shared__ int a_tile[4][4];
  __shared__ int b_tile[4][4];
  const unsigned tx = threadIdx.x, ty = threadIdx.y;
  const unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
  // BEGIN SOLUTION
  int sum = 0;
  for (unsigned start = 0; start < 8; start += 4) {
    a_tile[ty][tx] = a[row * 8 + start + tx];
    b_tile[ty][tx] = b[(start + ty) * 8 + column];
    __syncthreads();
    for (unsigned k = 0; k < 4; ++k) sum += a_tile[ty][k] * b_tile[k][tx];
    __syncthreads();
  }
  c[row * 8 + column] = sum;
  // END SOLUTION
}
