#version 450
// c = a * b, where a is m x n and b is n x k. Each kernel reuses what it loads more than the last.
#extension GL_KHR_shader_subgroup_quad : require
#include "lanes.glsl"

layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
layout(push_constant) uniform Args { uint m, n, k; };

// Zero outside the matrix, so that any size works. A buffer cannot be passed to a function.
#define load(matrix, row, rows, column, columns) \
  ((row) < (rows) && (column) < (columns) ? matrix[(row) * (columns) + (column)] : 0.0)

// A thread for each element of c.
void naive() {
  const uint row = gl_GlobalInvocationID.y;
  const uint column = gl_GlobalInvocationID.x;
  if (row >= m || column >= k) return;
  float sum = 0.0;
  for (uint i = 0; i < n; ++i) sum += a[row * n + i] * b[i * k + column];
  c[row * k + column] = sum;
}

// The block loads a 16x16 tile of each matrix into shared memory, and uses each element 16 times.
shared float a_tile[16][16];
shared float b_tile[16][16];
void shared_tiles() {
  const uint x = gl_LocalInvocationID.x;
  const uint y = gl_LocalInvocationID.y;
  const uint row = gl_WorkGroupID.y * 16 + y;
  const uint column = gl_WorkGroupID.x * 16 + x;
  float sum = 0.0;
  for (uint start = 0; start < n; start += 16) {
    a_tile[y][x] = load(a, row, m, start + x, n);
    b_tile[y][x] = load(b, start + y, n, column, k);
    barrier();
    [[unroll]] for (uint i = 0; i < 16; ++i) sum += a_tile[y][i] * b_tile[i][x];
    barrier();
  }
  if (row < m && column < k) c[row * k + column] = sum;
}

// 256 threads cover 128x128 of c, each with 8x8 in registers: 8 rows, and 4 columns from each half
// of the tile. Four neighbouring lanes have the same rows, so each loads a quarter of their part of
// a, and gets the rest by shuffle. With subgroupShuffle and a computed lane, NVIDIA's compiler takes
// over 128 registers, and an SM then holds one block instead of two.
shared vec4 b_rows[8][32];
void register_tiles() {
  const uint t = thread_index();
  const uint first_row = gl_WorkGroupID.y * 128 + t / 16 * 8;
  const uint first_column = gl_WorkGroupID.x * 128;
  float sums[8][8];
  [[unroll]] for (uint r = 0; r < 8; ++r) sums[r] = float[8](0, 0, 0, 0, 0, 0, 0, 0);

  for (uint start = 0; start < n; start += 8) {
    const uint b_row = start + t / 32;
    const uint b_column = first_column + t % 32 * 4;
    b_rows[t / 32][t % 32] = vec4(load(b, b_row, n, b_column, k), load(b, b_row, n, b_column + 1, k),
                                  load(b, b_row, n, b_column + 2, k), load(b, b_row, n, b_column + 3, k));
    float held[8][2];
    [[unroll]] for (uint r = 0; r < 8; ++r) {
      held[r][0] = load(a, first_row + r, m, start + t % 4, n);
      held[r][1] = load(a, first_row + r, m, start + t % 4 + 4, n);
    }
    barrier();

    [[unroll]] for (uint i = 0; i < 8; ++i) {
      const vec4 left = b_rows[i][t % 16];
      const vec4 right = b_rows[i][t % 16 + 16];
      const float from_b[8] = {left.x, left.y, left.z, left.w, right.x, right.y, right.z, right.w};
      [[unroll]] for (uint r = 0; r < 8; ++r) {
        const float from_a = subgroupQuadBroadcast(held[r][i / 4], i % 4);
        [[unroll]] for (uint j = 0; j < 8; ++j) sums[r][j] += from_a * from_b[j];
      }
    }
    barrier();
  }

  [[unroll]] for (uint r = 0; r < 8; ++r) {
    [[unroll]] for (uint j = 0; j < 8; ++j) {
      const uint column = first_column + j / 4 * 64 + t % 16 * 4 + j % 4;
      if (first_row + r < m && column < k) c[(first_row + r) * k + column] = sums[r][j];
    }
  }
}

void main() { KERNEL(); }
