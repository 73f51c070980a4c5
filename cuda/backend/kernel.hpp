#pragma once

#include "common/plan/plan.hpp"
#include "cuda/backend/api.hpp"
#include "cuda/frontend/compiler.hpp"

namespace lanewise::cuda {

// A compiled kernel, loaded on the current device.
class LoadedKernel {
 public:
  explicit LoadedKernel(const CompiledKernel& compiled);

  [[nodiscard]] const KernelSignature& entry() const { return compiled_.entry; }

  // `parameters` points at each argument's value.
  void launch(Dim3 grid, Dim3 block, void** parameters, cudaStream_t stream,
              std::size_t shared_bytes = 0, bool starts_early = false) const;

  // Throws Unsupported unless the kernel can have the launch's block and shared memory.
  void require_launchable(const Launch& launch) const;

  [[nodiscard]] KernelStats stats(const Launch& launch) const;

  [[nodiscard]] std::span<const ConstantVariable> constants() const { return constants_; }

  // Where a __constant__ variable is, for writing to it.
  [[nodiscard]] std::byte* constant_address(const std::string& symbol) const;

  // Gives those variables their first values again, so that no case sees another's.
  void reset_constants(cudaStream_t stream) const;

 private:
  [[nodiscard]] u64 attribute(CUfunction_attribute which) const;

  Module module_;
  CUfunction function_ = nullptr;
  CompiledKernel compiled_;  // without its code, and with the driver's figures
  std::vector<ConstantVariable> constants_;
  mutable std::map<std::byte*, Bytes> first_values_;
};

}  // namespace lanewise::cuda
