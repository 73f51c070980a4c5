// A dot product with a lock
//
// A dot product is the sum of a[i] * b[i]. There are fewer threads than elements, so each loops.
// Each block then sums its threads in a tree, and one thread adds that to the result while it holds
// a lock. atomicCAS sets the lock to 1 only if it is 0, and says what it was. Memory may make
// writes visible out of order, so a fence, __threadfence(), keeps the addition between taking the
// lock and giving it back. For a plain sum atomicAdd is simpler and faster; a lock can guard
// anything.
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

__global__ void dot(const int* a, const int* b, int* result, int* lock, unsigned n) {
  __shared__ int tree[kBlock];
  const unsigned t = threadIdx.x;
  int own = 0;
  for (unsigned i = blockIdx.x * blockDim.x + t; i < n; i += gridDim.x * blockDim.x)
    own += a[i] * b[i];
  tree[t] = own;
  __syncthreads();
  for (unsigned stride = kBlock / 2; stride > 0; stride /= 2) {
    if (t < stride) tree[t] += tree[t + stride];
    __syncthreads();
  }
  if (t != 0) return;

  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence();
  *result += tree[0];
  __threadfence();
  atomicExch(lock, 0);
}

int main(int argc, char** argv) {
  srand(argc > 1 ? atoi(argv[1]) : 1);
  const unsigned n = 10000;
  const size_t bytes = n * sizeof(int);
  std::vector<int> first(n), second(n);
  int expected = 0;
  for (unsigned i = 0; i < n; ++i) {
    first[i] = rand() % 10;
    second[i] = rand() % 10;
    expected += first[i] * second[i];
  }

  int *a = nullptr, *b = nullptr, *result = nullptr, *lock = nullptr;
  check(cudaMalloc(&a, bytes));
  check(cudaMalloc(&b, bytes));
  check(cudaMalloc(&result, sizeof(int)));
  check(cudaMalloc(&lock, sizeof(int)));
  check(cudaMemcpy(a, first.data(), bytes, cudaMemcpyHostToDevice));
  check(cudaMemcpy(b, second.data(), bytes, cudaMemcpyHostToDevice));
  check(cudaMemset(result, 0, sizeof(int)));
  check(cudaMemset(lock, 0, sizeof(int)));

  dot<<<8, kBlock>>>(a, b, result, lock, n);
  check(cudaGetLastError());
  int got = 0;
  check(cudaMemcpy(&got, result, sizeof(int), cudaMemcpyDeviceToHost));
  printf("the dot product is %d: %s\n", got, got == expected ? "right" : "WRONG");

  for (int* memory : {a, b, result, lock}) check(cudaFree(memory));
  return got == expected ? 0 : 1;
}
