#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <type_traits>

// Throws EnvironmentError with the call, its place and CUDA's own words.
#define LANEWISE_CUDA(call) ::lanewise::cuda::check((call), #call, __FILE__, __LINE__)

namespace lanewise::cuda {

void check(cudaError_t status, const char* call, const char* file, int line);

template <auto destroy>
struct Destroyer {
  void operator()(auto* handle) const { destroy(handle); }
};

template <class Handle, auto destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<destroy>>;

using Stream = Owned<cudaStream_t, cudaStreamDestroy>;
using Event = Owned<cudaEvent_t, cudaEventDestroy>;
using Library = Owned<cudaLibrary_t, cudaLibraryUnload>;
using DevicePointer = Owned<std::byte*, cudaFree>;
using PinnedPointer = Owned<std::byte*, cudaFreeHost>;

Stream make_stream();
Event make_event();
DevicePointer allocate_device(std::size_t bytes);

// Host memory that the device can reach at the same address.
PinnedPointer allocate_pinned(std::size_t bytes);

}  // namespace lanewise::cuda
