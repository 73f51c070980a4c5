#include "cuda/baselines/baselines.hpp"

#include "common/error.hpp"
#include "cuda/baselines/cub_calls.hpp"
#include "cuda/baselines/cublas.hpp"

namespace lanewise::cuda {
namespace {

std::string cub_build() {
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

std::size_t temporary_bytes_of(const std::function<cudaError_t(const CubCall&)>& routine) {
  std::size_t bytes = 0;
  if (const cudaError_t status = routine({nullptr, bytes, nullptr}); status != cudaSuccess)
    throw EnvironmentError("CUB failed: {}", cudaGetErrorString(status));
  return std::max<std::size_t>(bytes, 1);
}

// Becomes a pointer to whichever type the routine takes.
struct Untyped {
  std::byte* address = nullptr;

  template <class T>
  operator T*() const {
    return reinterpret_cast<T*>(address);
  }
};

// For a routine that takes these of the buffers, and then the count.
template <std::size_t... buffer>
std::vector<BaselineForm> only_form(auto routine, Word n) {
  std::size_t bytes = temporary_bytes_of(
      [&](const CubCall& call) { return routine(call, ((void)buffer, Untyped{})..., n); });
  return {
      {.temporary_bytes = bytes, .run = [=](const BaselineCall& call) mutable {
         return routine({call.temporary, bytes, call.stream}, Untyped{call.buffers[buffer]}..., n);
       }}};
}

// Copies the keys, and any values, between the first and the other of their buffers.
cudaError_t copy_records(const SortBuffers& pair, Word n, cudaStream_t stream) {
  const auto copy = [&](Word* target, const Word* source) {
    return cudaMemcpyAsync(target, source, n * sizeof(Word), cudaMemcpyDeviceToDevice, stream);
  };
  const cudaError_t status = copy(pair.other_keys, pair.keys);
  return status != cudaSuccess || pair.values == nullptr ? status
                                                         : copy(pair.other_values, pair.values);
}

// With a double buffer the records start in the output, and their other half is temporary.
template <class Count>
BaselineForm sort_form(bool with_values, bool double_buffer, Word n) {
  std::size_t bytes = temporary_bytes_of([&](const CubCall& call) {
    SortBuffers none{};
    return cub_sort<Count>(call, none, with_values, double_buffer, n);
  });
  const std::size_t half = double_buffer ? round_up<std::size_t>(n * sizeof(Word), 256) : 0;
  const std::size_t spare = with_values ? 2 * half : half;
  const auto given = [=](const BaselineCall& call) {
    const auto at = [&](std::size_t b) {
      return Untyped{b < 2 || with_values ? call.buffers[b] : nullptr};
    };
    return SortBuffers{at(0), at(1), at(2), at(3)};
  };

  BaselineForm form{
      fmt::format("{}-bit count{}", 8 * sizeof(Count), double_buffer ? ", double buffer" : ""),
      spare + bytes};
  form.run = [=](const BaselineCall& call) mutable {
    SortBuffers used = given(call);
    if (double_buffer) {
      used = {used.other_keys, Untyped{call.temporary}, used.other_values,
              Untyped{with_values ? call.temporary + half : nullptr}};
    }
    const cudaError_t status = cub_sort<Count>({call.temporary + spare, bytes, call.stream}, used,
                                               with_values, double_buffer, n);
    if (status != cudaSuccess || !double_buffer || !used.in_other) return status;
    return copy_records({used.other_keys, used.keys, used.other_values, used.values}, n,
                        call.stream);
  };
  if (double_buffer) {
    form.set_up = [=](const BaselineCall& call) {
      return copy_records(given(call), n, call.stream);
    };
  }
  return form;
}

std::vector<BaselineForm> sort_forms(bool with_values, Word n) {
  return {sort_form<u32>(with_values, false, n), sort_form<u64>(with_values, false, n),
          sort_form<u32>(with_values, true, n), sort_form<u64>(with_values, true, n)};
}

}  // namespace

LibraryRoutine library_routine(const Baseline& baseline) {
  const Buffer& input = baseline.buffers.front();
  const auto n = static_cast<Word>(input.count);
  switch (baseline.job) {
    case LibraryJob::sum:
      return {"cub::DeviceReduce::Sum", cub_build(),
              input.type.is_float() ? only_form<0, 1>(cub_reduce<float>, n)
                                    : only_form<0, 1>(cub_reduce<Word>, n)};
    case LibraryJob::inclusive_sum:
      return {"cub::DeviceScan::InclusiveSum", cub_build(), only_form<0, 1>(cub_inclusive_scan, n)};
    case LibraryJob::exclusive_sum:
      return {"cub::DeviceScan::ExclusiveSum", cub_build(), only_form<0, 1>(cub_exclusive_scan, n)};
    case LibraryJob::keep_non_zero:
      return {"cub::DeviceSelect::If", cub_build(), only_form<0, 1, 2>(cub_compact, n)};
    case LibraryJob::count_bytes:
      return {"cub::DeviceHistogram::HistogramEven", cub_build(),
              only_form<0, 1>(cub_histogram, n)};
    case LibraryJob::sort_keys:
      return {"cub::DeviceRadixSort::SortKeys", cub_build(), sort_forms(false, n)};
    case LibraryJob::sort_pairs:
      return {"cub::DeviceRadixSort::SortPairs", cub_build(), sort_forms(true, n)};
    case LibraryJob::matrix_product: break;
  }
  return cublas_product(baseline.buffers);
}

}  // namespace lanewise::cuda
