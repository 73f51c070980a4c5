// Sums an array: a tree in shared memory for each block, then one atomicAdd a block.
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call) check((call), __LINE__)
static void check(cudaError_t status, int line) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "line %d: %s\n", line, cudaGetErrorName(status));
  exit(2);
}

constexpr int kBlock = 256;

__global__ void sum(const int* values, int n, int* total) {
  __shared__ int partial[kBlock];
  int t = threadIdx.x;
  int i = blockIdx.x * kBlock + t;
  if (i == 0) printf("grid %u x %u x %u\n", gridDim.x, gridDim.y, gridDim.z);

  partial[t] = i < n ? values[i] : 0;
  __syncthreads();
  for (int half = kBlock / 2; half > 0; half /= 2) {
    if (t < half) partial[t] += partial[t + half];
    __syncthreads();
  }
  if (t == 0) atomicAdd(total, partial[0]);
}

int main() {
  const int n = 10000;
  std::vector<int> host(n);
  int expected = 0;
  for (int i = 0; i < n; i++) {
    host[i] = i * 7 % 101;
    expected += host[i];
  }

  int *values, *total;
  CHECK(cudaMalloc(&values, n * sizeof(int)));
  CHECK(cudaMalloc(&total, sizeof(int)));
  CHECK(cudaMemcpy(values, host.data(), n * sizeof(int), cudaMemcpyHostToDevice));
  CHECK(cudaMemset(total, 0, sizeof(int)));

  sum<<<(n + kBlock - 1) / kBlock, kBlock>>>(values, n, total);
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());

  int result = 0;
  CHECK(cudaMemcpy(&result, total, sizeof(int), cudaMemcpyDeviceToHost));
  CHECK(cudaFree(values));
  CHECK(cudaFree(total));
  printf("sum %d\n", result);
  return result != expected;
}
