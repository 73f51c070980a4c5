// 255 - p for each colour of each pixel, in place, with a thread for each pixel. Alpha is kept.
#include "block_count.cuh"

constexpr unsigned kColours = CHANNELS < 3 ? 1 : 3;

// Returns whether the pixel is now bright. The grid is rounded up, so some threads have no pixel.
__device__ bool invert_pixel(unsigned char* image, unsigned* grid, unsigned width,
                             unsigned height) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x == 0 && y == 0) {
    grid[0] = gridDim.x;
    grid[1] = gridDim.y;
  }
  if (x >= width || y >= height) return false;

  unsigned sum = 0;
  for (unsigned colour = 0; colour < kColours; ++colour) {
    const unsigned i = (y * width + x) * CHANNELS + colour;
    const unsigned inverted = 255 - image[i];
    image[i] = inverted;
    sum += inverted;
  }
  return sum >= 128 * kColours;
}

__global__ void plain(unsigned char* image, unsigned* grid, unsigned* bright, unsigned width,
                      unsigned height) {
  invert_pixel(image, grid, width, height);
}

// Also counts each block's bright pixels, by ballot.
__global__ void counting(unsigned char* image, unsigned* grid, unsigned* bright, unsigned width,
                         unsigned height) {
  const unsigned count = block_count(invert_pixel(image, grid, width, height));
  if (threadIdx.x == 0 && threadIdx.y == 0) bright[blockIdx.y * gridDim.x + blockIdx.x] = count;
}
