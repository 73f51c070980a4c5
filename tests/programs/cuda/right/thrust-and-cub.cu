// Sorts and scans with Thrust, reduces with CUB, and compares with the standard library.
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <cub/device/device_reduce.cuh>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

#define CHECK(call) check((call), __LINE__)
static void check(cudaError_t status, int line) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "line %d: %s\n", line, cudaGetErrorName(status));
  exit(2);
}

int main() {
  const int n = 2000;
  std::vector<int> host(n);
  for (int i = 0; i < n; i++) host[i] = i * 7919 % 1009;

  thrust::device_vector<int> keys(host.begin(), host.end());
  thrust::device_vector<int> running(n);
  thrust::sort(keys.begin(), keys.end());
  thrust::inclusive_scan(keys.begin(), keys.end(), running.begin());

  thrust::device_vector<int> total(1);
  const int* in = thrust::raw_pointer_cast(keys.data());
  int* out = thrust::raw_pointer_cast(total.data());
  void* scratch = nullptr;
  size_t scratchBytes = 0;
  CHECK(cub::DeviceReduce::Sum(scratch, scratchBytes, in, out, n));
  CHECK(cudaMalloc(&scratch, scratchBytes));
  CHECK(cub::DeviceReduce::Sum(scratch, scratchBytes, in, out, n));
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaFree(scratch));

  std::vector<int> sorted(n), scanned(n), expectedScan(n);
  thrust::copy(keys.begin(), keys.end(), sorted.begin());
  thrust::copy(running.begin(), running.end(), scanned.begin());
  int sum = total[0];
  printf("median %d\nlower half %d\nsum %d\n", sorted[n / 2], scanned[n / 2 - 1], sum);

  std::sort(host.begin(), host.end());
  std::partial_sum(host.begin(), host.end(), expectedScan.begin());
  return sorted != host || scanned != expectedScan || sum != expectedScan.back();
}
