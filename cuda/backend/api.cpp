#include "cuda/backend/api.hpp"

#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewise::cuda {

void check(cudaError_t status, const char* call, const char* file, int line) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or a later, unrelated check would find it again.
  const std::string_view text = call;
  throw EnvironmentError("{} failed with {}: {} ({}:{})", text.substr(0, text.find('(')),
                         cudaGetErrorName(status), cudaGetErrorString(status), file, line);
}

const SharedLibrary& libcuda() {
  static const SharedLibrary library("libcuda.so.1");
  return library;
}

void check(CUresult status, const char* call, const char* file, int line) {
  if (status == CUDA_SUCCESS) return;
  const char* name = nullptr;
  const char* text = nullptr;
  LANEWISE_DRIVER_FUNCTION(cuGetErrorName)(status, &name);
  LANEWISE_DRIVER_FUNCTION(cuGetErrorString)(status, &text);
  throw EnvironmentError("{} failed with {}: {} ({}:{})", call,
                         name != nullptr ? name : std::to_string(status),
                         text != nullptr ? text : "an unknown error", file, line);
}

void unload(CUmodule module) { LANEWISE_DRIVER_FUNCTION(cuModuleUnload)(module); }

Stream make_stream() {
  cudaStream_t stream = nullptr;
  LANEWISE_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return Stream(stream);
}

Event make_event() {
  cudaEvent_t event = nullptr;
  LANEWISE_CUDA(cudaEventCreate(&event));
  return Event(event);
}

DevicePointer allocate_device(std::size_t bytes) {
  void* memory = nullptr;
  const cudaError_t status = cudaMalloc(&memory, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    throw OutOfMemory(
        "too little device memory: CUDA could not allocate {}; use a smaller size or free the GPU",
        format_bytes(bytes));
  }
  check(status, "cudaMalloc", __FILE__, __LINE__);
  return DevicePointer(static_cast<std::byte*>(memory));
}

PinnedPointer allocate_pinned(std::size_t bytes) {
  void* memory = nullptr;
  LANEWISE_CUDA(cudaHostAlloc(&memory, bytes, cudaHostAllocMapped));
  return PinnedPointer(static_cast<std::byte*>(memory));
}

}  // namespace lanewise::cuda
