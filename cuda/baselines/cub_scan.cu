#include <cub/device/device_scan.cuh>

#include "cuda/baselines/cub_calls.hpp"

namespace lanewise::cuda {

cudaError_t cub_inclusive_scan(const CubCall& call, const Word* x, Word* y, Word n) {
  return cub::DeviceScan::InclusiveSum(call.temporary, call.temporary_bytes, x, y, n, call.stream);
}

cudaError_t cub_exclusive_scan(const CubCall& call, const Word* x, Word* y, Word n) {
  return cub::DeviceScan::ExclusiveSum(call.temporary, call.temporary_bytes, x, y, n, call.stream);
}

}  // namespace lanewise::cuda
