// Set c to the matrix product of a and b. All three are n by n.
__global__ void puzzle(const int* a, const int* b, int* c, unsigned n) {
  const unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
  // BEGIN SOLUTION
  if (row >= n || column >= n) return;
  int sum = 0;
  for (unsigned k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
  // END SOLUTION
}
