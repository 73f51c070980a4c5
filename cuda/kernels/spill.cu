// Each thread keeps LIVE values and updates them all in each round. They stay in registers until
// there are too many, or until they are indexed by a number that the compiler does not know.
#include "lanes.cuh"

// A real call needs a calling convention. Only CUDA can ask for one.
#if CALL
__noinline__
#endif
    __device__ unsigned
    update(unsigned value, unsigned neighbour) {
  return churn(value, neighbour);
}

// `rotation` moves each value to another slot, and changes no result.
__global__ void spill(const unsigned* seeds, unsigned* y, unsigned n, unsigned rounds,
                      unsigned rotation) {
  const auto slot = [&](unsigned k) { return INDEXED ? (k + rotation) % LIVE : k; };
  const unsigned i = global_index();
  const unsigned seed = seeds[i % SEEDS];
  unsigned values[LIVE];
#pragma unroll
  for (unsigned k = 0; k < LIVE; ++k) values[slot(k)] = seed + k;

#pragma unroll 1
  for (unsigned round = 0; round < rounds; ++round) {
    const unsigned from_partner = __shfl_xor_sync(kAllLanes, values[slot(0)], 1);
#pragma unroll
    for (unsigned k = 0; k < LIVE - 1; ++k)
      values[slot(k)] = update(values[slot(k)], values[slot(k + 1)]);
    values[slot(LIVE - 1)] = update(values[slot(LIVE - 1)], from_partner);
  }

  unsigned sum = 0;
#pragma unroll
  for (unsigned k = 0; k < LIVE; ++k) sum += values[slot(k)];
  if (i < n) y[i] = sum;
}
