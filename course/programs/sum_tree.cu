// A sum in a tree: shared memory and barriers
//
// The threads of a block have a small, fast store in common, called shared memory. There they add
// half of their values to the other half, until one is left: 8 steps for 256 values, and then one
// atomic for the whole block. Threads do not keep in step, so after each write they wait for each
// other at a barrier, __syncthreads(). Take one out, and run it again.
#include <cstdio>
#include <cstdlib>
#include <vector>

// Every CUDA call returns an error code, and nothing else will tell you that it failed.
void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
  exit(1);
}

const unsigned kBlock = 256;

__global__ void sum(const int* x, int* total, unsigned n) {
  __shared__ int tree[kBlock];
  const unsigned t = threadIdx.x;
  const unsigned i = blockIdx.x * blockDim.x + t;
  tree[t] = i < n ? x[i] : 0;
  __syncthreads();
  for (unsigned stride = kBlock / 2; stride > 0; stride /= 2) {
    if (t < stride) tree[t] += tree[t + stride];
    __syncthreads();  // Every thread must reach it, so it is outside the `if`.
  }
  if (t == 0) atomicAdd(total, tree[0]);
}

int main(int argc, char** argv) {
  srand(argc > 1 ? atoi(argv[1]) : 1);
  const unsigned n = 10000;
  std::vector<int> numbers(n);
  int expected = 0;
  for (int& value : numbers) value = rand() % 100;
  for (const int value : numbers) expected += value;

  int *x = nullptr, *total = nullptr;
  check(cudaMalloc(&x, n * sizeof(int)));
  check(cudaMalloc(&total, sizeof(int)));
  check(cudaMemcpy(x, numbers.data(), n * sizeof(int), cudaMemcpyHostToDevice));
  check(cudaMemset(total, 0, sizeof(int)));  // New memory may hold anything.

  const unsigned blocks = (n + kBlock - 1) / kBlock;
  sum<<<blocks, kBlock>>>(x, total, n);
  check(cudaGetLastError());
  int result = 0;
  check(cudaMemcpy(&result, total, sizeof(int), cudaMemcpyDeviceToHost));
  printf("the sum is %d: %s\n", result, result == expected ? "right" : "WRONG");

  check(cudaFree(x));
  check(cudaFree(total));
  return result == expected ? 0 : 1;
}
