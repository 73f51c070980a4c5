// Each warp forms d = a * b + c for one set of 16x16 matrices, on the tensor cores.
#include <cuda_bf16.h>
#include <mma.h>

using namespace nvcuda::wmma;

__global__ void multiply_add(const IN* a, const IN* b, const SUM* c, SUM* d) {
  const unsigned first = blockIdx.x * 256;
  fragment<matrix_a, 16, 16, 16, IN, row_major> from_a;
  fragment<matrix_b, 16, 16, 16, IN, row_major> from_b;
  fragment<accumulator, 16, 16, 16, SUM> sums;

  // WMMA has this shape on every GPU with tensor cores.
  load_matrix_sync(sums, c + first, 16, mem_row_major);
  load_matrix_sync(from_a, a + first, 16);
  load_matrix_sync(from_b, b + first, 16);
  mma_sync(sums, from_a, from_b, sums);
  store_matrix_sync(d + first, sums, 16, mem_row_major);
}
