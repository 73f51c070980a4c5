// Doubles an n x n matrix. The grid is rounded up to whole blocks, so a guard keeps the excess
// threads out of memory, and a ballot counts them.
#include "block_count.cuh"

__global__ void scale(const float* x, float* y, unsigned* grid, unsigned* excess, unsigned n) {
  const unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
  const bool inside = row < n && column < n;
  if (inside) y[row * n + column] = 2.0f * x[row * n + column];

  const unsigned count = block_count(!inside);
  if (threadIdx.x == 0 && threadIdx.y == 0) excess[blockIdx.y * gridDim.x + blockIdx.x] = count;
  if (row == 0 && column == 0) {
    grid[0] = gridDim.x;
    grid[1] = gridDim.y;
  }
}
