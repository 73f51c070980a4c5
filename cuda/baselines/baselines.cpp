#include "cuda/baselines/baselines.hpp"

#include "common/error.hpp"

namespace lanewise::cuda {

BaselineCall bind_baseline(const Baseline& baseline, const AddressOf& address_of) {
  const std::string& name = baseline.name;
  const Buffer& input = baseline.buffers[index_of(baseline.buffers, "x")];
  const auto n = static_cast<Word>(input.count);
  const auto words = [&](std::string_view buffer) {
    return static_cast<Word*>(address_of(buffer));
  };
  const auto bind = [n](auto routine, auto... buffers) -> BaselineCall {
    return [=](const CubCall& call) { return routine(call, buffers..., n); };
  };

  if (name == "cub::DeviceReduce::Sum" && input.type.is_float()) {
    return bind(cub_reduce<float>, static_cast<float*>(address_of("x")),
                static_cast<float*>(address_of("y")));
  }
  if (name == "cub::DeviceReduce::Sum") return bind(cub_reduce<Word>, words("x"), words("y"));
  if (name == "cub::DeviceScan::InclusiveSum")
    return bind(cub_inclusive_scan, words("x"), words("y"));
  if (name == "cub::DeviceScan::ExclusiveSum")
    return bind(cub_exclusive_scan, words("x"), words("y"));
  if (name == "cub::DeviceSelect::If")
    return bind(cub_compact, words("x"), words("y"), words("count"));
  if (name == "cub::DeviceHistogram::HistogramEven")
    return bind(cub_histogram, static_cast<u8*>(address_of("x")), words("y"));
  if (name == "cub::DeviceRadixSort::SortKeys") return bind(cub_sort_keys, words("x"), words("y"));
  if (name == "cub::DeviceRadixSort::SortPairs")
    return bind(cub_sort_pairs, words("x"), words("y"), words("x_values"), words("y_values"));
  throw InputError("there is no baseline '{}'", name);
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
