#include "cuda/backend/kernel.hpp"

#include <bit>

#include "common/error.hpp"
#include "cuda/frontend/launch_limits.hpp"

namespace lanewise::cuda {
namespace {

u64 device_attribute(cudaDeviceAttr which) {
  int device = 0;
  int value = 0;
  LANEWISE_CUDA(cudaGetDevice(&device));
  LANEWISE_CUDA(cudaDeviceGetAttribute(&value, which, device));
  return value;
}

}  // namespace

LoadedKernel::LoadedKernel(const CompiledKernel& compiled)
    : compiled_{.entry = compiled.entry, .stats = compiled.stats},
      constants_(ptx_constants(compiled.ptx)) {
  CUmodule module = nullptr;
  LANEWISE_DRIVER(cuModuleLoadData, &module, compiled.cubin.data());
  module_.reset(module);
  LANEWISE_DRIVER(cuModuleGetFunction, &function_, module, entry().symbol.c_str());
  compiled_.stats.registers = attribute(CU_FUNC_ATTRIBUTE_NUM_REGS);
  compiled_.stats.stack_bytes = attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
  compiled_.stats.shared_bytes = attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
}

u64 LoadedKernel::attribute(CUfunction_attribute which) const {
  int value = 0;
  LANEWISE_DRIVER(cuFuncGetAttribute, &value, which, function_);
  return value;
}

void LoadedKernel::launch(Dim3 grid, Dim3 block, void** parameters, cudaStream_t stream,
                          std::size_t shared_bytes, bool starts_early) const {
  if (grid.volume() == 0) return;  // Vulkan allows an empty grid, and CUDA calls it an error.
  const auto narrow = [](u64 number) { return static_cast<unsigned>(number); };
  CUlaunchAttribute how{.id = CU_LAUNCH_ATTRIBUTE_IGNORE};
  if (entry().is_cooperative) {
    how = {.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value{.cooperative = 1}};
  } else if (starts_early) {
    how = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
           .value{.programmaticStreamSerializationAllowed = 1}};
  }
  const CUlaunchConfig config{narrow(grid.x),
                              narrow(grid.y),
                              narrow(grid.z),
                              narrow(block.x),
                              narrow(block.y),
                              narrow(block.z),
                              narrow(shared_bytes),
                              stream,
                              &how,
                              how.id == CU_LAUNCH_ATTRIBUTE_IGNORE ? 0U : 1U};
  LANEWISE_DRIVER(cuLaunchKernelEx, &config, function_, parameters, nullptr);
}

void LoadedKernel::require_launchable(const Launch& launch) const {
  const CardLimits card{.shared_bytes = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin)};
  if (const auto refusal = launch_refusal(compiled_, {{}, launch.block, launch.shared_bytes}, card))
    throw Unsupported("kernel {} cannot be launched: {}", compiled_.stats.name,
                      to_string(*refusal));
  constexpr auto kGranted = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
  if (launch.shared_bytes > attribute(kGranted)) {
    LANEWISE_DRIVER(cuFuncSetAttribute, function_, kGranted,
                    static_cast<int>(card.shared_bytes - *compiled_.stats.shared_bytes));
  }
  if (!entry().is_cooperative) return;
  const u64 resident =
      stats(launch).blocks_per_sm.value() * device_attribute(cudaDevAttrMultiProcessorCount);
  if (launch.grid.volume() <= resident) return;
  throw Unsupported("kernel {} cannot be launched: {}", compiled_.stats.name,
                    to_string(LaunchRefusal{
                        LaunchRefusal::Cause::not_resident, {launch.grid.volume()}, {resident}}));
}

std::byte* LoadedKernel::constant_address(const std::string& symbol) const {
  CUdeviceptr address = 0;
  std::size_t size = 0;
  LANEWISE_DRIVER(cuModuleGetGlobal, &address, &size, module_.get(), symbol.c_str());
  const auto [first, is_new] = first_values_.try_emplace(std::bit_cast<std::byte*>(address), size);
  if (is_new)
    LANEWISE_CUDA(cudaMemcpy(first->second.data(), first->first, size, cudaMemcpyDeviceToHost));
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
  LANEWISE_DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, function_,
                  static_cast<int>(launch.block.volume()), launch.shared_bytes);
  KernelStats stats = compiled_.stats;
  *stats.shared_bytes += launch.shared_bytes;
  stats.blocks_per_sm = blocks;
  return stats;
}

}  // namespace lanewise::cuda
