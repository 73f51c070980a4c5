// Makes calls that the runtime refuses, handles each error, and carries on.
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call) check((call), __LINE__)
static void check(cudaError_t status, int line) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "line %d: %s\n", line, cudaGetErrorName(status));
  exit(2);
}

__global__ void store(int* out, int value) { *out = value; }

static int surprises = 0;

static void expect(bool shouldFail, const char* what, cudaError_t status) {
  printf("%s: %s\n", what, cudaGetErrorName(status));
  surprises += (status != cudaSuccess) != shouldFail;
}

// The error a call returns is also kept as the last error, so clear that too.
static void expectRefused(const char* what, cudaError_t status) {
  expect(true, what, status);
  surprises += cudaGetLastError() != status;
}

int main() {
  const size_t bytes = 1024;
  int *data, *spare;
  CHECK(cudaMalloc(&data, bytes));
  CHECK(cudaMalloc(&spare, bytes));
  CHECK(cudaMemset(data, 0, bytes));

  store<<<1, 2048>>>(data, 1);
  expect(true, "block too large, peek", cudaPeekAtLastError());
  expect(true, "peek again", cudaPeekAtLastError());
  expect(true, "get", cudaGetLastError());
  expect(false, "get again", cudaGetLastError());

  store<<<0, 1>>>(data, 2);
  expect(true, "zero grid", cudaGetLastError());

  store<<<1, 1, 1 << 20>>>(data, 3);
  expect(true, "too much shared memory", cudaGetLastError());

  std::vector<char> large(4 << 20);
  expectRefused("copy too long",
                cudaMemcpy(large.data(), data, large.size(), cudaMemcpyDeviceToHost));
  expectRefused("device 99", cudaSetDevice(99));
  CHECK(cudaFree(spare));
  expectRefused("second free", cudaFree(spare));

  // None of the refused launches ran, and the device still works.
  store<<<1, 1>>>(data + 1, 42);
  CHECK(cudaGetLastError());
  int values[2];
  CHECK(cudaMemcpy(values, data, sizeof values, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(data));
  printf("values %d %d\n", values[0], values[1]);
  return surprises != 0 || values[0] != 0 || values[1] != 42;
}
