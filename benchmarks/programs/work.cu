// What scripts/benchmark.py gives `lanewise simulate`: invert, sum, or launches COUNT.
#include <cstdlib>
#include <string>
#include <vector>

constexpr int kBlock = 256;

__global__ void invert(const unsigned char* in, unsigned char* out, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) out[y * width + x] = 255 - in[y * width + x];
}

__global__ void sum(const float* values, float* total) {
  __shared__ float partial[kBlock];
  const int t = threadIdx.x;
  partial[t] = values[blockIdx.x * kBlock + t];
  __syncthreads();
  for (int half = kBlock / 2; half > 0; half /= 2) {
    if (t < half) partial[t] += partial[t + half];
    __syncthreads();
  }
  if (t == 0) atomicAdd(total, partial[0]);
}

__global__ void increment(int* values) { ++values[threadIdx.x]; }

template <class T>
T* filled(int count, T value) {
  const std::vector<T> host(count, value);
  T* device;
  cudaMalloc(&device, count * sizeof(T));
  cudaMemcpy(device, host.data(), count * sizeof(T), cudaMemcpyHostToDevice);
  return device;
}

template <class T>
bool all_are(const T* device, int count, T value) {
  std::vector<T> host(count);
  cudaMemcpy(host.data(), device, count * sizeof(T), cudaMemcpyDeviceToHost);
  return host == std::vector<T>(count, value);
}

int main(int, char** arguments) {
  const std::string work = arguments[1];
  if (work == "invert") {
    const int width = 1920, height = 1080;
    auto* out = filled<unsigned char>(width * height, 0);
    invert<<<dim3(width / 16, (height + 15) / 16), dim3(16, 16)>>>(
        filled<unsigned char>(width * height, 55), out, width, height);
    return !all_are<unsigned char>(out, width * height, 200);
  }
  if (work == "sum") {
    const int count = 1 << 20;
    float* total = filled(1, 0.0f);
    const float* ones = filled(count, 1.0f);
    const int times = arguments[2] != nullptr ? atoi(arguments[2]) : 1;
    for (int i = 0; i < times; ++i) sum<<<count / kBlock, kBlock>>>(ones, total);
    return !all_are<float>(total, 1, times * count);
  }
  const int launches = atoi(arguments[2]);
  int* values = filled(32, 0);
  for (int i = 0; i < launches; ++i) increment<<<1, 32>>>(values);
  return !all_are(values, 32, launches);
}
