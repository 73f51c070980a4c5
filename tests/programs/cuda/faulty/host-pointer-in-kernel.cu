// out-of-bounds: The kernel is given the pointer from malloc instead of the device copy of that
// array.
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call) check((call), __LINE__)
static void check(cudaError_t status, int line) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "line %d: %s\n", line, cudaGetErrorName(status));
  exit(2);
}

__global__ void addSeven(const int* in, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i] + 7;  // FAULT
}

int main() {
  const int n = 1024;
  const size_t bytes = n * sizeof(int);
  int* hostIn = static_cast<int*>(malloc(bytes));
  if (!hostIn) return 2;
  for (int i = 0; i < n; i++) hostIn[i] = i;

  int *in, *out;
  CHECK(cudaMalloc(&in, bytes));
  CHECK(cudaMalloc(&out, bytes));
  CHECK(cudaMemcpy(in, hostIn, bytes, cudaMemcpyHostToDevice));
#ifdef FIXED
  addSeven<<<n / 256, 256>>>(in, out);
#else
  addSeven<<<n / 256, 256>>>(hostIn, out);
#endif
  CHECK(cudaGetLastError());
  std::vector<int> result(n);
  CHECK(cudaMemcpy(result.data(), out, bytes, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(in));
  CHECK(cudaFree(out));
  free(hostIn);

  unsigned checksum = 0;
  int wrong = 0;
  for (int i = 0; i < n; i++) {
    checksum = checksum * 31 + result[i];
    wrong += result[i] != i + 7;
  }
  printf("checksum %u\nwrong %d\n", checksum, wrong);
  return wrong != 0;
}
