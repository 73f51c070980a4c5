// A chain of matrix products, each added to the last one's sums. `b` has three matrices, by
// columns: two that cancel, so that the sums stay small enough to be exact, and one that moves them
// a little.
#include "matrices.cuh"

__global__ void chain(const unsigned* a, const unsigned* b, char* y, unsigned rounds) {
  constexpr unsigned kLine = MK * IN_BYTES / 4;
  const FragmentA from_a = load_a(a, kLine);
  const FragmentB up = load_b(b, kLine);
  const FragmentB down = load_b(b + MN * kLine, kLine);
  const FragmentB drift = load_b(b + 2 * MN * kLine, kLine);
  FragmentC sums = {};

#pragma unroll 1
  for (unsigned round = 0; round < rounds; ++round) {
#pragma unroll
    for (int step = 0; step < STEPS; step += 2) {
      multiply_add(from_a, up, sums);
      multiply_add(from_a, down, sums);
    }
    multiply_add(from_a, drift, sums);
  }
  store_c(sums, y + global_index() / kWidth * MM * MN * SUM_BYTES, MN);
}
