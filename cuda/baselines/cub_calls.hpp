#pragma once

// The part that nvcc builds, as C++17. As with CUB itself, a call with no temporary storage only
// reports how many bytes it needs.

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace lanewise::cuda {

struct CubCall {
  void* temporary;
  std::size_t& temporary_bytes;
  cudaStream_t stream;
};

int cub_version();

// The architecture, as in 900, of the code and tuning that run on the current device.
cudaError_t cub_architecture(int& architecture);

template <class T>
cudaError_t cub_reduce(const CubCall& call, const T* x, T* y, std::uint32_t n);

using Word = std::uint32_t;

cudaError_t cub_inclusive_scan(const CubCall& call, const Word* x, Word* y, Word n);
cudaError_t cub_exclusive_scan(const CubCall& call, const Word* x, Word* y, Word n);
cudaError_t cub_compact(const CubCall& call, const Word* x, Word* y, Word* count, Word n);
cudaError_t cub_histogram(const CubCall& call, const std::uint8_t* x, Word* y, Word n);

// Without values, both of theirs are null.
struct SortBuffers {
  Word* keys;
  Word* other_keys;
  Word* values;
  Word* other_values;
  bool in_other = false;  // set to where the result is
};

// The type of the count chooses CUB's tuning. Unless it may `overwrite` its input, the result is
// always in the other buffers.
template <class Count>
cudaError_t cub_sort(const CubCall& call, SortBuffers& buffers, bool with_values, bool overwrite,
                     Count n);

}  // namespace lanewise::cuda
