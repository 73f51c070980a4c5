#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <type_traits>

#include "common/io/shared_library.hpp"

// Throws EnvironmentError with the call, its place and CUDA's own words.
#define LANEWISE_CUDA(call) ::lanewise::cuda::check((call), #call, __FILE__, __LINE__)

// Likewise for a function of the driver, where CUDA 12.4's runtime has none. cuda.h gives some a
// macro that names their latest form, so the name is expanded before it is quoted.
#define LANEWISE_DRIVER(name, ...) \
  ::lanewise::cuda::check(LANEWISE_DRIVER_FUNCTION(name)(__VA_ARGS__), #name, __FILE__, __LINE__)
#define LANEWISE_DRIVER_FUNCTION(name)                                                      \
  ([] {                                                                                     \
    static auto* const found = ::lanewise::cuda::libcuda().function<decltype(name)>(#name); \
    return found;                                                                           \
  }())

namespace lanewise::cuda {

const SharedLibrary& libcuda();

void check(cudaError_t status, const char* call, const char* file, int line);
void check(CUresult status, const char* call, const char* file, int line);
void unload(CUmodule module);

template <auto destroy>
struct Destroyer {
  void operator()(auto* handle) const { destroy(handle); }
};

template <class Handle, auto destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<destroy>>;

using Stream = Owned<cudaStream_t, cudaStreamDestroy>;
using Event = Owned<cudaEvent_t, cudaEventDestroy>;
using Module = Owned<CUmodule, unload>;
using DevicePointer = Owned<std::byte*, cudaFree>;
using PinnedPointer = Owned<std::byte*, cudaFreeHost>;

Stream make_stream();
Event make_event();
DevicePointer allocate_device(std::size_t bytes);

// Host memory that the device can reach at the same address.
PinnedPointer allocate_pinned(std::size_t bytes);

}  // namespace lanewise::cuda
