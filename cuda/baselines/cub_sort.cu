#include <cub/device/device_radix_sort.cuh>

#include "cuda/baselines/cub_calls.hpp"

namespace lanewise::cuda {

cudaError_t cub_sort_keys(const CubCall& call, const Word* x, Word* y, Word n) {
  return cub::DeviceRadixSort::SortKeys(call.temporary, call.temporary_bytes, x, y, n, 0, 32,
                                        call.stream);
}

cudaError_t cub_sort_pairs(const CubCall& call, const Word* x, Word* y, const Word* x_values,
                           Word* y_values, Word n) {
  return cub::DeviceRadixSort::SortPairs(call.temporary, call.temporary_bytes, x, y, x_values,
                                         y_values, n, 0, 32, call.stream);
}

}  // namespace lanewise::cuda
