// Each of 32 threads sums along its own row of a table in shared memory. That has 32 banks of one
// word, and lanes that want different words of one bank take turns.
#include "lanes.cuh"

__global__ void bank_conflicts(const unsigned* x, unsigned* y, unsigned n, unsigned pitch,
                               unsigned rounds) {
  __shared__ unsigned table[WORDS];
  for (unsigned i = thread_index(); i < WORDS; i += blockDim.x) table[i] = x[i];
  __syncthreads();

  const unsigned row = thread_index() % 32 * pitch;
  unsigned sum = 0;
  for (unsigned round = 0; round < rounds; ++round) {
#pragma unroll
    for (unsigned k = 0; k < 16; ++k) sum += table[row + round % 64 + 33 * k];
  }
  if (global_index() < n) y[global_index()] = sum;
}
