// Fill a table of `rows` by `columns` with a[row] * b[column]. Its rows lie one after another.
__global__ void puzzle(const int* a, const int* b, int* table, unsigned rows, unsigned columns) {
  // BEGIN SOLUTION
  const unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < rows && column < columns) table[row * columns + column] = a[row] * b[column];
  // END SOLUTION
}
