// c = a * b, where a is m x n and b is n x k. Each kernel reuses what it loads more than the last.
#include "lanes.cuh"

// Zero outside the matrix, so that any size works.
__device__ float load(const float* matrix, unsigned row, unsigned rows, unsigned column,
                      unsigned columns) {
  return row < rows && column < columns ? matrix[row * columns + column] : 0.0f;
}

// A thread for each element of c.
__global__ void naive(const float* a, const float* b, float* c, unsigned m, unsigned n,
                      unsigned k) {
  const unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
  const unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= m || column >= k) return;
  float sum = 0.0f;
  for (unsigned i = 0; i < n; ++i) sum += a[row * n + i] * b[i * k + column];
  c[row * k + column] = sum;
}

// The block loads a 16x16 tile of each matrix into shared memory, and uses each element 16 times.
__global__ void shared_tiles(const float* a, const float* b, float* c, unsigned m, unsigned n,
                             unsigned k) {
  __shared__ float a_tile[16][16];
  __shared__ float b_tile[16][16];
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;
  const unsigned row = blockIdx.y * 16 + y;
  const unsigned column = blockIdx.x * 16 + x;
  float sum = 0.0f;
  for (unsigned start = 0; start < n; start += 16) {
    a_tile[y][x] = load(a, row, m, start + x, n);
    b_tile[y][x] = load(b, start + y, n, column, k);
    __syncthreads();
#pragma unroll
    for (unsigned i = 0; i < 16; ++i) sum += a_tile[y][i] * b_tile[i][x];
    __syncthreads();
  }
  if (row < m && column < k) c[row * k + column] = sum;
}

// 256 threads cover 128x128 of c, each with 8x8 in registers: 8 rows, and 4 columns from each half
// of the tile. Four neighbouring lanes have the same rows, so each loads a quarter of their part of
// a, and gets the rest by shuffle.
__global__ void register_tiles(const float* a, const float* b, float* c, unsigned m, unsigned n,
                               unsigned k) {
  __shared__ float4 b_rows[8][32];
  const unsigned t = thread_index();
  const unsigned first_row = blockIdx.y * 128 + t / 16 * 8;
  const unsigned first_column = blockIdx.x * 128;
  float sums[8][8] = {};

  for (unsigned start = 0; start < n; start += 8) {
    const unsigned b_row = start + t / 32;
    const unsigned b_column = first_column + t % 32 * 4;
    b_rows[t / 32][t % 32] = {load(b, b_row, n, b_column, k), load(b, b_row, n, b_column + 1, k),
                              load(b, b_row, n, b_column + 2, k),
                              load(b, b_row, n, b_column + 3, k)};
    float held[8][2];
#pragma unroll
    for (unsigned r = 0; r < 8; ++r) {
      held[r][0] = load(a, first_row + r, m, start + t % 4, n);
      held[r][1] = load(a, first_row + r, m, start + t % 4 + 4, n);
    }
    __syncthreads();

#pragma unroll
    for (unsigned i = 0; i < 8; ++i) {
      const float4 left = b_rows[i][t % 16];
      const float4 right = b_rows[i][t % 16 + 16];
      const float from_b[8] = {left.x, left.y, left.z, left.w, right.x, right.y, right.z, right.w};
#pragma unroll
      for (unsigned r = 0; r < 8; ++r) {
        const float from_a = __shfl_sync(kAllLanes, held[r][i / 4], i % 4, 4);
#pragma unroll
        for (unsigned j = 0; j < 8; ++j) sums[r][j] += from_a * from_b[j];
      }
    }
    __syncthreads();
  }

#pragma unroll
  for (unsigned r = 0; r < 8; ++r) {
#pragma unroll
    for (unsigned j = 0; j < 8; ++j) {
      const unsigned column = first_column + j / 4 * 64 + t % 16 * 4 + j % 4;
      if (first_row + r < m && column < k) c[(first_row + r) * k + column] = sums[r][j];
    }
  }
}
