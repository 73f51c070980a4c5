#include "cuda/backend/kernel.hpp"

#include "common/error.hpp"

namespace lanewise::cuda {
namespace {

dim3 to_cuda(Dim3 size) {
  return {static_cast<unsigned>(size.x), static_cast<unsigned>(size.y),
          static_cast<unsigned>(size.z)};
}

std::vector<std::size_t> parameter_sizes(cudaKernel_t kernel) {
  std::vector<std::size_t> sizes;
  std::size_t offset = 0;
  std::size_t size = 0;
  while (cudaFuncGetParamInfo(kernel, sizes.size(), &offset, &size) == cudaSuccess)
    sizes.push_back(size);
  cudaGetLastError();  // Asking past the last one is the only way to count them.
  return sizes;
}

}  // namespace

LoadedKernel::LoadedKernel(const CompiledKernel& compiled) : stats_(compiled.stats) {
  cudaLibrary_t library = nullptr;
  LANEWISE_CUDA(cudaLibraryLoadData(&library, compiled.cubin.data(), nullptr, nullptr, 0, nullptr,
                                    nullptr, 0));
  library_.reset(library);
  LANEWISE_CUDA(cudaLibraryGetKernel(&kernel_, library, compiled.symbol.c_str()));
  LANEWISE_CUDA(cudaFuncGetAttributes(&attributes_, kernel_));
  stats_.registers = attributes_.numRegs;
  stats_.shared_bytes = attributes_.sharedSizeBytes;
  stats_.stack_bytes = attributes_.localSizeBytes;
}

void LoadedKernel::launch(Dim3 grid, Dim3 block, void** parameters, cudaStream_t stream) const {
  if (grid.volume() == 0) return;  // Vulkan allows an empty grid, and CUDA calls it an error.
  LANEWISE_CUDA(cudaLaunchKernel(kernel_, to_cuda(grid), to_cuda(block), parameters, 0, stream));
}

void LoadedKernel::require_launchable(const std::vector<std::size_t>& argument_sizes,
                                      Dim3 block) const {
  const std::vector<std::size_t> sizes = parameter_sizes(kernel_);
  if (sizes.size() != argument_sizes.size()) {
    throw InputError("kernel {} takes {} arguments and is given {}", stats_.name, sizes.size(),
                     argument_sizes.size());
  }
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] == argument_sizes[i]) continue;
    throw InputError("argument {} of kernel {} has {} bytes and is given {}", i + 1, stats_.name,
                     sizes[i], argument_sizes[i]);
  }
  if (block.volume() > static_cast<u64>(attributes_.maxThreadsPerBlock)) {
    throw Unsupported(
        "kernel {}, with {} registers a thread, runs in blocks of at most {} threads, not {}; use "
        "a smaller block",
        stats_.name, attributes_.numRegs, attributes_.maxThreadsPerBlock, block.volume());
  }
}

KernelStats LoadedKernel::stats(Dim3 block) const {
  int blocks = 0;
  LANEWISE_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel_,
                                                              static_cast<int>(block.volume()), 0));
  KernelStats stats = stats_;
  stats.blocks_per_sm = blocks;
  return stats;
}

}  // namespace lanewise::cuda
