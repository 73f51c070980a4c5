// Cuts a product of whole tiles down to its true size.

// Copies the first `size_x` words of each of `size_y` lines, which lie `pitch` apart.
__global__ void crop(const unsigned* __restrict__ source, unsigned* target, unsigned size_x,
                     unsigned size_y, unsigned pitch) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < size_x && y < size_y) target[y * size_x + x] = source[y * pitch + x];
}
