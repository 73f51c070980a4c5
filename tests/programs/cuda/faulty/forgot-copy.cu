// uninitialized: The second input is allocated on the device but never copied there.
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call) check((call), __LINE__)
static void check(cudaError_t status, int line) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "line %d: %s\n", line, cudaGetErrorName(status));
  exit(2);
}

__global__ void add(const int* a, const int* b, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = a[i] + b[i];  // FAULT
}

int main() {
  const int n = 1024;
  const size_t bytes = n * sizeof(int);
  std::vector<int> hostA(n), hostB(n), result(n);
  for (int i = 0; i < n; i++) {
    hostA[i] = i;
    hostB[i] = 2 * i + 1;
  }

  int *a, *b, *out;
  CHECK(cudaMalloc(&a, bytes));
  CHECK(cudaMalloc(&b, bytes));
  CHECK(cudaMalloc(&out, bytes));
  CHECK(cudaMemcpy(a, hostA.data(), bytes, cudaMemcpyHostToDevice));
#ifdef FIXED
  CHECK(cudaMemcpy(b, hostB.data(), bytes, cudaMemcpyHostToDevice));
#endif
  add<<<n / 256, 256>>>(a, b, out);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(result.data(), out, bytes, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(a));
  CHECK(cudaFree(b));
  CHECK(cudaFree(out));

  unsigned checksum = 0;
  int wrong = 0;
  for (int i = 0; i < n; i++) {
    checksum = checksum * 31 + result[i];
    wrong += result[i] != hostA[i] + hostB[i];
  }
  printf("checksum %u\nwrong %d\n", checksum, wrong);
  return wrong != 0;
}
