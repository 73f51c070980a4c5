// Two streams that race
//
// A stream is a queue of work for the GPU. Work in one stream runs in order, and work in different
// streams may overlap. Here one kernel reads what a kernel in another stream writes, and the answer
// is often right, by luck. To order them, record an event after the first, with cudaEventRecord,
// and have the second stream wait for it, with cudaStreamWaitEvent.
#include <cstdio>
#include <cstdlib>
#include <vector>

// Every CUDA call returns an error code, and nothing else will tell you that it failed.
void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
  exit(1);
}

__global__ void square(int* x) { x[threadIdx.x] *= x[threadIdx.x]; }

__global__ void reverse(const int* x, int* y) { y[threadIdx.x] = x[blockDim.x - 1 - threadIdx.x]; }

int main(int argc, char** argv) {
  srand(argc > 1 ? atoi(argv[1]) : 1);
  const unsigned n = 8;
  const size_t bytes = n * sizeof(int);
  std::vector<int> before(n), after(n);
  for (int& value : before) value = rand() % 100;

  int *x = nullptr, *y = nullptr;
  check(cudaMalloc(&x, bytes));
  check(cudaMalloc(&y, bytes));
  check(cudaMemcpy(x, before.data(), bytes, cudaMemcpyHostToDevice));
  cudaStream_t first, second;
  cudaEvent_t squared;
  check(cudaStreamCreate(&first));
  check(cudaStreamCreate(&second));
  check(cudaEventCreate(&squared));

  square<<<1, n, 0, first>>>(x);
  // BEGIN SOLUTION
  check(cudaEventRecord(squared, first));
  check(cudaStreamWaitEvent(second, squared));
  // END SOLUTION
  reverse<<<1, n, 0, second>>>(x, y);
  check(cudaGetLastError());
  check(cudaMemcpy(after.data(), y, bytes, cudaMemcpyDeviceToHost));

  bool is_right = true;
  for (unsigned i = 0; i < n; ++i) {
    printf("%d ", after[i]);
    if (after[i] != before[n - 1 - i] * before[n - 1 - i]) is_right = false;
  }
  puts(is_right ? "right" : "WRONG");

  check(cudaEventDestroy(squared));
  for (cudaStream_t stream : {first, second}) check(cudaStreamDestroy(stream));
  for (int* memory : {x, y}) check(cudaFree(memory));
  return is_right ? 0 : 1;
}
