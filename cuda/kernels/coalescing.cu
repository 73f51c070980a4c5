// Copies in different patterns. Memory moves 32-byte sectors, so a warp pays for every sector that
// any of its lanes touches.
#include "lanes.cuh"

__global__ void gather(const unsigned* x, unsigned* y, unsigned n, unsigned stride,
                       unsigned offset) {
  const unsigned i = global_index();
  if (i < n) y[i] = x[i * stride + offset];
}

// Neighbouring lanes walk down a column of a matrix whose side is `stride`.
__global__ void by_columns(const unsigned* x, unsigned* y, unsigned n, unsigned stride,
                           unsigned offset) {
  const unsigned i = global_index();
  if (i >= n) return;
  const unsigned at = i % stride * stride + i / stride;
  y[at] = x[at];
}

// Sixteen bytes a lane: a quarter of the instructions, and four times the bytes in flight.
__global__ void by_quads(const unsigned* x, unsigned* y, unsigned n, unsigned stride,
                         unsigned offset) {
  const unsigned i = global_index();
  if (i < n / 4) reinterpret_cast<uint4*>(y)[i] = reinterpret_cast<const uint4*>(x)[i];
  if (i < n % 4) y[n / 4 * 4 + i] = x[n / 4 * 4 + i];
}
