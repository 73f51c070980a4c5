// invalid-call: The launch asks for 2048 threads in a block and its error is never checked, so the
// kernel never runs.
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call) check((call), __LINE__)
static void check(cudaError_t status, int line) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "line %d: %s\n", line, cudaGetErrorName(status));
  exit(2);
}

__global__ void triple(int* values) { values[blockIdx.x * blockDim.x + threadIdx.x] *= 3; }

int main() {
  const int n = 2048;
  const size_t bytes = n * sizeof(int);
  std::vector<int> host(n);
  for (int i = 0; i < n; i++) host[i] = i;

  int* values;
  CHECK(cudaMalloc(&values, bytes));
  CHECK(cudaMemcpy(values, host.data(), bytes, cudaMemcpyHostToDevice));
#ifdef FIXED
  triple<<<n / 256, 256>>>(values);
  CHECK(cudaGetLastError());
#else
  triple<<<1, n>>>(values);  // FAULT
#endif
  CHECK(cudaMemcpy(host.data(), values, bytes, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(values));

  unsigned checksum = 0;
  int wrong = 0;
  for (int i = 0; i < n; i++) {
    checksum = checksum * 31 + host[i];
    wrong += host[i] != 3 * i;
  }
  printf("checksum %u\nwrong %d\n", checksum, wrong);
  return wrong != 0;
}
