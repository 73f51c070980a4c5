// Inverts a grey image with a 2-D grid that is larger than the image.
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call) check((call), __LINE__)
static void check(cudaError_t status, int line) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "line %d: %s\n", line, cudaGetErrorName(status));
  exit(2);
}

__global__ void invert(const unsigned char* in, unsigned char* out, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) out[y * width + x] = 255 - in[y * width + x];
}

int main() {
  const int width = 640, height = 360, pixels = width * height;
  std::vector<unsigned char> image(pixels), inverted(pixels);
  for (int i = 0; i < pixels; i++) image[i] = (i % width * 3 + i / width * 5) % 256;

  unsigned char *in, *out;
  CHECK(cudaMalloc(&in, pixels));
  CHECK(cudaMalloc(&out, pixels));
  CHECK(cudaMemcpy(in, image.data(), pixels, cudaMemcpyHostToDevice));

  dim3 block(24, 16);  // Divides neither side, so both guards matter.
  dim3 grid((width + block.x - 1) / block.x, (height + block.y - 1) / block.y);
  invert<<<grid, block>>>(in, out, width, height);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(inverted.data(), out, pixels, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(in));
  CHECK(cudaFree(out));

  unsigned checksum = 0;
  int wrong = 0;
  for (int i = 0; i < pixels; i++) {
    checksum = checksum * 31 + inverted[i];
    wrong += inverted[i] != 255 - image[i];
  }
  printf("checksum %u\nwrong %d\n", checksum, wrong);
  return wrong != 0;
}
