// race: The host reads managed memory straight after the launch that writes it, without waiting.
#include <cstdio>
#include <cstdlib>

#define CHECK(call) check((call), __LINE__)
static void check(cudaError_t status, int line) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "line %d: %s\n", line, cudaGetErrorName(status));
  exit(2);
}

__global__ void makeOdd(int* values) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = 2 * values[i] + 1;  // FAULT
}

int main() {
  const int n = 1024;
  int* values;
  CHECK(cudaMallocManaged(&values, n * sizeof(int)));
  for (int i = 0; i < n; i++) values[i] = i;

  makeOdd<<<n / 256, 256>>>(values);
  CHECK(cudaGetLastError());
#ifdef FIXED
  CHECK(cudaDeviceSynchronize());
#endif
  int sum = 0;
  for (int i = 0; i < n; i++) sum += values[i];  // FAULT
  printf("sum %d\n", sum);

  CHECK(cudaDeviceSynchronize());
  CHECK(cudaFree(values));
  return sum != n * n;
}
