// race: One stream reads an array that another stream is writing, with no event between them.
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call) check((call), __LINE__)
static void check(cudaError_t status, int line) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "line %d: %s\n", line, cudaGetErrorName(status));
  exit(2);
}

__global__ void produce(int* values) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = 3 * i;  // FAULT
}

__global__ void consume(const int* values, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = values[i] + 1;  // FAULT
}

int main() {
  const int n = 1024;
  const size_t bytes = n * sizeof(int);
  int *values, *out;
  CHECK(cudaMalloc(&values, bytes));
  CHECK(cudaMalloc(&out, bytes));
  CHECK(cudaMemset(values, 0, bytes));
  cudaStream_t producer, consumer;
  CHECK(cudaStreamCreate(&producer));
  CHECK(cudaStreamCreate(&consumer));

  produce<<<n / 256, 256, 0, producer>>>(values);
#ifdef FIXED
  cudaEvent_t produced;
  CHECK(cudaEventCreate(&produced));
  CHECK(cudaEventRecord(produced, producer));
  CHECK(cudaStreamWaitEvent(consumer, produced));
  CHECK(cudaEventDestroy(produced));
#endif
  consume<<<n / 256, 256, 0, consumer>>>(values, out);
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());

  std::vector<int> result(n);
  CHECK(cudaMemcpy(result.data(), out, bytes, cudaMemcpyDeviceToHost));
  CHECK(cudaStreamDestroy(producer));
  CHECK(cudaStreamDestroy(consumer));
  CHECK(cudaFree(values));
  CHECK(cudaFree(out));

  unsigned checksum = 0;
  int wrong = 0;
  for (int i = 0; i < n; i++) {
    checksum = checksum * 31 + result[i];
    wrong += result[i] != 3 * i + 1;
  }
  printf("checksum %u\nwrong %d\n", checksum, wrong);
  return wrong != 0;
}
