// A sum with atomics: right, and slow
//
// `*total += x[i]` is a read and then a write. Two threads can read the same old total, and one
// addition is lost. That is a race; write it so, and the simulator will show you. atomicAdd makes
// the two one step. But atomics on one address take turns, and here there are 10,000 of them.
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
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(total, x[i]);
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
