#pragma once

#include "cuda/baselines/baselines.hpp"

namespace lanewise::cuda {

// cuBLAS's product, on the buffers of a LibraryJob::matrix_product. The library is opened at run
// time. Throws Unsupported if it is missing, or has no kernel for these types and sizes.
LibraryRoutine cublas_product(std::span<const Buffer> buffers);

}  // namespace lanewise::cuda
