// Asks how many blocks of 256 threads fit on one multiprocessor, and launches that many.
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call) check((call), __LINE__)
static void check(cudaError_t status, int line) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "line %d: %s\n", line, cudaGetErrorName(status));
  exit(2);
}

__global__ void squares(int* out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    out[i] = i * i;
}

int main() {
  const int n = 5000, block = 256;
  cudaDeviceProp properties;
  CHECK(cudaGetDeviceProperties(&properties, 0));
  int blocks = 0;
  CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, squares, block, 0));
  printf("warp size %d\n", properties.warpSize);
  printf("active blocks %d\n", blocks);
  printf("active warps %d of %d\n", blocks * block / properties.warpSize,
         properties.maxThreadsPerMultiProcessor / properties.warpSize);
  if (blocks < 1 || blocks * block > properties.maxThreadsPerMultiProcessor) return 1;

  int* out;
  CHECK(cudaMalloc(&out, n * sizeof(int)));
  squares<<<blocks, block>>>(out, n);
  CHECK(cudaGetLastError());
  std::vector<int> host(n);
  CHECK(cudaMemcpy(host.data(), out, n * sizeof(int), cudaMemcpyDeviceToHost));
  CHECK(cudaFree(out));

  int wrong = 0;
  for (int i = 0; i < n; i++) wrong += host[i] != i * i;
  printf("wrong %d\n", wrong);
  return wrong != 0;
}
