// Add a constant: the six steps of every GPU program
//
// A GPU is a second computer with a memory of its own. The CPU, called the host, sends it data and
// work, and fetches the results. The work is a kernel: a function that many threads run at once,
// each on an element of its own.
#include <cstdio>
#include <cstdlib>
#include <vector>

// Every CUDA call returns an error code, and nothing else will tell you that it failed.
void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
  exit(1);
}

__global__ void add_constant(int* x, int constant, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] += constant;
}

int main(int argc, char** argv) {
  srand(argc > 1 ? atoi(argv[1]) : 1);
  const unsigned n = 10;
  const int constant = 100;
  const size_t bytes = n * sizeof(int);
  std::vector<int> before(n), after(n);
  for (int& value : before) value = rand() % 100;

  // 1. Allocate memory on the GPU.
  int* x = nullptr;
  check(cudaMalloc(&x, bytes));

  // 2. Copy the input there.
  check(cudaMemcpy(x, before.data(), bytes, cudaMemcpyHostToDevice));

  // 3. Launch one block of 32 threads. The host goes on at once.
  add_constant<<<1, 32>>>(x, constant, n);
  check(cudaGetLastError());

  // 4. Wait for it, and copy the result back.
  check(cudaMemcpy(after.data(), x, bytes, cudaMemcpyDeviceToHost));

  // 5. Check it against the CPU.
  bool is_right = true;
  for (unsigned i = 0; i < n; ++i) {
    printf("%d + %d = %d\n", before[i], constant, after[i]);
    if (after[i] != before[i] + constant) is_right = false;
  }
  puts(is_right ? "right" : "WRONG");

  // 6. Free the memory.
  check(cudaFree(x));
  return is_right ? 0 : 1;
}
