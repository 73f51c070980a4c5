#include "cuda/backend/kernel.hpp"

#include "common/error.hpp"

namespace lanewise::cuda {
namespace {

dim3 to_cuda(Dim3 size) {
  return {static_cast<unsigned>(size.x), static_cast<unsigned>(size.y),
          static_cast<unsigned>(size.z)};
}

// With the opt-in that more than 48 KiB needs.
u64 most_shared_bytes() {
  int device = 0;
  int bytes = 0;
  LANEWISE_CUDA(cudaGetDevice(&device));
  LANEWISE_CUDA(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device));
  return bytes;
}

}  // namespace

LoadedKernel::LoadedKernel(const CompiledKernel& compiled)
    : entry_(compiled.entry), stats_(compiled.stats), constants_(ptx_constants(compiled.ptx)) {
  cudaLibrary_t library = nullptr;
  LANEWISE_CUDA(cudaLibraryLoadData(&library, compiled.cubin.data(), nullptr, nullptr, 0, nullptr,
                                    nullptr, 0));
  library_.reset(library);
  LANEWISE_CUDA(cudaLibraryGetKernel(&kernel_, library, entry_.symbol.c_str()));
  LANEWISE_CUDA(cudaFuncGetAttributes(&attributes_, kernel_));
  stats_.registers = attributes_.numRegs;
  stats_.stack_bytes = attributes_.localSizeBytes;
}

void LoadedKernel::launch(Dim3 grid, Dim3 block, void** parameters, cudaStream_t stream,
                          std::size_t shared_bytes) const {
  if (grid.volume() == 0) return;  // Vulkan allows an empty grid, and CUDA calls it an error.
  LANEWISE_CUDA(
      cudaLaunchKernel(kernel_, to_cuda(grid), to_cuda(block), parameters, shared_bytes, stream));
}

void LoadedKernel::require_launchable(const Launch& launch) const {
  if (launch.shared_bytes > static_cast<u64>(attributes_.maxDynamicSharedSizeBytes)) {
    const u64 room = most_shared_bytes() - attributes_.sharedSizeBytes;
    if (launch.shared_bytes > room) {
      throw Unsupported(
          "kernel {} is given {} bytes of dynamic shared memory, over the device's limit of {}",
          stats_.name, launch.shared_bytes, room);
    }
    LANEWISE_CUDA(cudaFuncSetAttribute(kernel_, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                       static_cast<int>(room)));
  }
  const Dim3 block = launch.block;
  if (block.volume() > static_cast<u64>(attributes_.maxThreadsPerBlock)) {
    throw Unsupported(
        "kernel {}, with {} registers a thread, runs in blocks of at most {} threads, not {}; use "
        "a smaller block",
        stats_.name, attributes_.numRegs, attributes_.maxThreadsPerBlock, block.volume());
  }
}

std::byte* LoadedKernel::constant_address(const std::string& symbol) const {
  void* address = nullptr;
  std::size_t size = 0;
  LANEWISE_CUDA(cudaLibraryGetGlobal(&address, &size, library_.get(), symbol.c_str()));
  const auto [first, is_new] = first_values_.try_emplace(static_cast<std::byte*>(address), size);
  if (is_new)
    LANEWISE_CUDA(cudaMemcpy(first->second.data(), address, size, cudaMemcpyDeviceToHost));
  return first->first;
}

void LoadedKernel::reset_constants(cudaStream_t stream) const {
  for (const auto& [address, bytes] : first_values_) {
    LANEWISE_CUDA(
        cudaMemcpyAsync(address, bytes.data(), bytes.size(), cudaMemcpyHostToDevice, stream));
  }
}

KernelStats LoadedKernel::stats(const Launch& launch) const {
  int blocks = 0;
  LANEWISE_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
      &blocks, kernel_, static_cast<int>(launch.block.volume()), launch.shared_bytes));
  KernelStats stats = stats_;
  stats.shared_bytes = attributes_.sharedSizeBytes + launch.shared_bytes;
  stats.blocks_per_sm = blocks;
  return stats;
}

}  // namespace lanewise::cuda
