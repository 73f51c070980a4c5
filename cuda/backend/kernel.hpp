#pragma once

#include <vector>

#include "common/plan/plan.hpp"
#include "cuda/backend/api.hpp"
#include "cuda/backend/compiler.hpp"

namespace lanewise::cuda {

// A compiled kernel, loaded on the current device.
class LoadedKernel {
 public:
  explicit LoadedKernel(const CompiledKernel& compiled);

  // `parameters` points at each argument's value.
  void launch(Dim3 grid, Dim3 block, void** parameters, cudaStream_t stream) const;

  // Throws unless the kernel takes arguments of these sizes and can run in blocks of this size.
  void require_launchable(const std::vector<std::size_t>& argument_sizes, Dim3 block) const;

  [[nodiscard]] KernelStats stats(Dim3 block) const;

 private:
  Library library_;
  cudaKernel_t kernel_ = nullptr;
  cudaFuncAttributes attributes_{};
  KernelStats stats_;
};

}  // namespace lanewise::cuda
