// A forgotten copy
//
// cudaMalloc gives memory on the GPU, with whatever was left in it: often zeros, so that a wrong
// program looks nearly right. No call fails. The simulator knows which bytes were never set, and
// follows them until they matter. Run this, read the finding, and add the line that is missing.
#include <cstdio>
#include <cstdlib>
#include <vector>

// Every CUDA call returns an error code, and nothing else will tell you that it failed.
void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
  exit(1);
}

__global__ void add(const int* a, const int* b, int* c, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

int main(int argc, char** argv) {
  srand(argc > 1 ? atoi(argv[1]) : 1);
  const unsigned n = 4;
  const size_t bytes = n * sizeof(int);
  std::vector<int> first(n), second(n), sums(n);
  for (int& value : first) value = rand() % 100;
  for (int& value : second) value = rand() % 100;

  int *a = nullptr, *b = nullptr, *c = nullptr;
  check(cudaMalloc(&a, bytes));
  check(cudaMalloc(&b, bytes));
  check(cudaMalloc(&c, bytes));
  check(cudaMemcpy(a, first.data(), bytes, cudaMemcpyHostToDevice));
  // BEGIN SOLUTION
  check(cudaMemcpy(b, second.data(), bytes, cudaMemcpyHostToDevice));
  // END SOLUTION

  add<<<1, 32>>>(a, b, c, n);
  check(cudaGetLastError());
  check(cudaMemcpy(sums.data(), c, bytes, cudaMemcpyDeviceToHost));

  bool is_right = true;
  for (unsigned i = 0; i < n; ++i) {
    printf("%d + %d = %d\n", first[i], second[i], sums[i]);
    if (sums[i] != first[i] + second[i]) is_right = false;
  }
  puts(is_right ? "right" : "WRONG");

  for (int* memory : {a, b, c}) check(cudaFree(memory));
  return is_right ? 0 : 1;
}
