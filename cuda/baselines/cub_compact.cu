#include <cub/device/device_select.cuh>

#include "cuda/baselines/cub_calls.hpp"

namespace lanewise::cuda {
namespace {

struct IsNonZero {
  __device__ bool operator()(Word element) const { return element != 0; }
};

}  // namespace

cudaError_t cub_compact(const CubCall& call, const Word* x, Word* y, Word* count, Word n) {
  return cub::DeviceSelect::If(call.temporary, call.temporary_bytes, x, y, count, n, IsNonZero{},
                               call.stream);
}

}  // namespace lanewise::cuda
