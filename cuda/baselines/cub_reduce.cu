#include <cub/device/device_reduce.cuh>
#include <cub/version.cuh>

#include "cuda/baselines/cub_calls.hpp"

namespace lanewise::cuda {

int cub_version() { return CUB_VERSION; }

cudaError_t cub_architecture(int& architecture) { return cub::PtxVersion(architecture); }

template <class T>
cudaError_t cub_reduce(const CubCall& call, const T* x, T* y, std::uint32_t n) {
  return cub::DeviceReduce::Sum(call.temporary, call.temporary_bytes, x, y, n, call.stream);
}

template cudaError_t cub_reduce(const CubCall&, const std::uint32_t*, std::uint32_t*,
                                std::uint32_t);
template cudaError_t cub_reduce(const CubCall&, const float*, float*, std::uint32_t);

}  // namespace lanewise::cuda
