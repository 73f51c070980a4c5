#include "cuda/baselines/baselines.hpp"

#include "common/error.hpp"

namespace lanewise::cuda {
namespace {

template <class T>
BaselineCall bind_reduce(const AddressOf& address_of, u32 n) {
  return [x = static_cast<const T*>(address_of("x")), y = static_cast<T*>(address_of("y")),
          n](const CubCall& call) { return cub_reduce(call, x, y, n); };
}

}  // namespace

BaselineCall bind_baseline(const Baseline& baseline, const AddressOf& address_of) {
  const Buffer& x = baseline.buffers[index_of(baseline.buffers, "x")];
  const auto n = static_cast<u32>(x.count);
  if (baseline.name == "cub::DeviceReduce::Sum") {
    return x.type.is_float() ? bind_reduce<float>(address_of, n) : bind_reduce<u32>(address_of, n);
  }
  throw InputError("there is no baseline '{}'", baseline.name);
}

std::string baseline_build() {
  int architecture = 0;
  if (const cudaError_t status = cub_architecture(architecture); status != cudaSuccess) {
    cudaGetLastError();
    throw Unsupported("this build has no code for the GPU ({}); add it to CMAKE_CUDA_ARCHITECTURES",
                      cudaGetErrorString(status));
  }
  const int version = cub_version();
  return fmt::format("CUB {}.{}.{}, sm_{}", version / 100000, version / 100 % 1000, version % 100,
                     architecture / 10);
}

}  // namespace lanewise::cuda
