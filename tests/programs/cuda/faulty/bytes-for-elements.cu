// out-of-bounds: The element count is used as a byte count, so the array is a quarter of the size
// the kernel fills.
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
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = i * i;  // FAULT
}

int main() {
  const int n = 1000;
#ifdef FIXED
  const size_t bytes = n * sizeof(int);
#else
  const size_t bytes = n;
#endif
  int* out;
  CHECK(cudaMalloc(&out, bytes));
  squares<<<(n + 255) / 256, 256>>>(out, n);
  CHECK(cudaGetLastError());
  std::vector<int> result(n);
  CHECK(cudaMemcpy(result.data(), out, bytes, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(out));

  unsigned checksum = 0;
  int wrong = 0;
  for (int i = 0; i < n; i++) {
    checksum = checksum * 31 + result[i];
    wrong += result[i] != i * i;
  }
  printf("checksum %u\nwrong %d\n", checksum, wrong);
  return wrong != 0;
}
