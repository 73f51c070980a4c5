// One file, since much of nvcc's time goes to the headers that these routines share.

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <cub/version.cuh>

#include "cuda/baselines/cub_calls.hpp"

namespace lanewise::cuda {
namespace {

struct IsNonZero {
  __device__ bool operator()(Word element) const { return element != 0; }
};

}  // namespace

int cub_version() { return CUB_VERSION; }

cudaError_t cub_architecture(int& architecture) { return cub::PtxVersion(architecture); }

template <class T>
cudaError_t cub_reduce(const CubCall& call, const T* x, T* y, std::uint32_t n) {
  return cub::DeviceReduce::Sum(call.temporary, call.temporary_bytes, x, y, n, call.stream);
}

template cudaError_t cub_reduce(const CubCall&, const Word*, Word*, std::uint32_t);
template cudaError_t cub_reduce(const CubCall&, const float*, float*, std::uint32_t);

cudaError_t cub_inclusive_scan(const CubCall& call, const Word* x, Word* y, Word n) {
  return cub::DeviceScan::InclusiveSum(call.temporary, call.temporary_bytes, x, y, n, call.stream);
}

cudaError_t cub_exclusive_scan(const CubCall& call, const Word* x, Word* y, Word n) {
  return cub::DeviceScan::ExclusiveSum(call.temporary, call.temporary_bytes, x, y, n, call.stream);
}

cudaError_t cub_compact(const CubCall& call, const Word* x, Word* y, Word* count, Word n) {
  return cub::DeviceSelect::If(call.temporary, call.temporary_bytes, x, y, count, n, IsNonZero{},
                               call.stream);
}

cudaError_t cub_histogram(const CubCall& call, const std::uint8_t* x, Word* y, Word n) {
  return cub::DeviceHistogram::HistogramEven(call.temporary, call.temporary_bytes, x, y, 257, 0,
                                             256, std::int64_t{n}, call.stream);
}

template <class Count>
cudaError_t cub_sort(const CubCall& call, SortBuffers& buffers, bool with_values, bool overwrite,
                     Count n) {
  using Sort = cub::DeviceRadixSort;
  const auto& [temporary, bytes, stream] = call;
  if (!overwrite) {
    buffers.in_other = true;
    return with_values ? Sort::SortPairs(temporary, bytes, buffers.keys, buffers.other_keys,
                                         buffers.values, buffers.other_values, n, 0, 32, stream)
                       : Sort::SortKeys(temporary, bytes, buffers.keys, buffers.other_keys, n, 0,
                                        32, stream);
  }
  cub::DoubleBuffer<Word> keys(buffers.keys, buffers.other_keys);
  cub::DoubleBuffer<Word> values(buffers.values, buffers.other_values);
  const cudaError_t status = with_values
                                 ? Sort::SortPairs(temporary, bytes, keys, values, n, 0, 32, stream)
                                 : Sort::SortKeys(temporary, bytes, keys, n, 0, 32, stream);
  buffers.in_other = keys.selector == 1;
  return status;
}

template cudaError_t cub_sort(const CubCall&, SortBuffers&, bool, bool, std::uint32_t);
template cudaError_t cub_sort(const CubCall&, SortBuffers&, bool, bool, std::uint64_t);

}  // namespace lanewise::cuda
