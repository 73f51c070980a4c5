// Occupancy: how many threads a core holds
//
// Each of a GPU's cores, a streaming multiprocessor or SM, holds several blocks at once. It runs
// them in warps of 32 threads, and while one warp waits for memory it runs another. Occupancy is
// the share of its places for warps that are filled. Small blocks run out of the SM's places for
// blocks first, and an odd size leaves a remainder. The simulator answers as an H100 would.
#include <cstdio>
#include <cstdlib>
#include <vector>

// Every CUDA call returns an error code, and nothing else will tell you that it failed.
void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
  exit(1);
}

__global__ void twice(int* x, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= 2;
}

int main(int argc, char** argv) {
  srand(argc > 1 ? atoi(argv[1]) : 1);
  cudaDeviceProp gpu;
  check(cudaGetDeviceProperties(&gpu, 0));
  const int places = gpu.maxThreadsPerMultiProcessor / gpu.warpSize;
  printf("%d SMs, each with places for %d warps\n", gpu.multiProcessorCount, places);

  int best = 0, most_warps = 0;
  puts("threads a block  blocks an SM  warps  occupancy");
  for (const int block : {32, 64, 256, 768, 1024}) {
    int blocks = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, twice, block, 0));
    const int warps = blocks * block / gpu.warpSize;
    printf("%15d  %12d  %5d  %8d%%\n", block, blocks, warps, 100 * warps / places);
    if (warps <= most_warps) continue;
    best = block;
    most_warps = warps;
  }

  const unsigned n = 1000;
  std::vector<int> before(n), after(n);
  for (int& value : before) value = rand() % 1000;
  int* x = nullptr;
  check(cudaMalloc(&x, n * sizeof(int)));
  check(cudaMemcpy(x, before.data(), n * sizeof(int), cudaMemcpyHostToDevice));
  twice<<<(n + best - 1) / best, best>>>(x, n);
  check(cudaGetLastError());
  check(cudaMemcpy(after.data(), x, n * sizeof(int), cudaMemcpyDeviceToHost));

  bool is_right = true;
  for (unsigned i = 0; i < n; ++i) {
    if (after[i] != 2 * before[i]) is_right = false;
  }
  printf("with blocks of %d, the last is %d: %s\n", best, after[n - 1],
         is_right ? "right" : "WRONG");

  check(cudaFree(x));
  return is_right ? 0 : 1;
}
