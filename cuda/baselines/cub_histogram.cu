#include <cub/device/device_histogram.cuh>

#include "cuda/baselines/cub_calls.hpp"

namespace lanewise::cuda {

cudaError_t cub_histogram(const CubCall& call, const std::uint8_t* x, Word* y, Word n) {
  return cub::DeviceHistogram::HistogramEven(call.temporary, call.temporary_bytes, x, y, 257, 0,
                                             256, std::int64_t{n}, call.stream);
}

}  // namespace lanewise::cuda
