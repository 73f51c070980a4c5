// Invert an image: a grid with two dimensions
//
// An image is a table of pixels, stored row after row, and each gets a thread. Blocks of 16 by 16
// threads cover it like tiles. The count of blocks is rounded up, so those at the edges hang over,
// and each thread must check that it is inside.
#include <cstdio>
#include <cstdlib>
#include <vector>

// Every CUDA call returns an error code, and nothing else will tell you that it failed.
void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
  exit(1);
}

__global__ void invert(unsigned char* image, unsigned width, unsigned height) {
  const unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column < width && row < height)
    image[row * width + column] = 255 - image[row * width + column];
}

const unsigned kWidth = 36, kHeight = 18;

// A pixel is from 0, for black, to 255.
void draw(const unsigned char* row) {
  for (unsigned column = 0; column < kWidth; ++column) putchar(" .:-=+*#"[row[column] / 32]);
}

int main(int argc, char** argv) {
  srand(argc > 1 ? atoi(argv[1]) : 1);
  const int x = 10 + rand() % 16, y = 6 + rand() % 6;  // the centre of a bright spot
  std::vector<unsigned char> before(kWidth * kHeight), after(kWidth * kHeight);
  for (unsigned i = 0; i < before.size(); ++i) {
    const int across = int(i % kWidth) - x, down = 2 * (int(i / kWidth) - y);
    before[i] = 255 * 40 / (40 + across * across + down * down);
  }

  unsigned char* image = nullptr;
  check(cudaMalloc(&image, before.size()));
  check(cudaMemcpy(image, before.data(), before.size(), cudaMemcpyHostToDevice));

  const dim3 block(16, 16);
  const dim3 grid((kWidth + block.x - 1) / block.x, (kHeight + block.y - 1) / block.y);
  invert<<<grid, block>>>(image, kWidth, kHeight);
  check(cudaGetLastError());
  check(cudaMemcpy(after.data(), image, after.size(), cudaMemcpyDeviceToHost));

  for (unsigned row = 0; row < kHeight; ++row) {
    draw(&before[row * kWidth]);
    printf(" | ");
    draw(&after[row * kWidth]);
    putchar('\n');
  }
  bool is_right = true;
  for (unsigned i = 0; i < before.size(); ++i) {
    if (after[i] != 255 - before[i]) is_right = false;
  }
  printf("%u by %u blocks: %s\n", grid.x, grid.y, is_right ? "right" : "WRONG");

  check(cudaFree(image));
  return is_right ? 0 : 1;
}
