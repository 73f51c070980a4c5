// A chain in which each step needs the last one's result. OP is the operation under test, an
// expression of `v`; course/exercises/ops/table.cpp has them all.
#include "op_forms.cuh"

// Each thread's constants. They come from memory, so the compiler knows nothing of the operands.
struct Constants {
  unsigned seed, factor;
  uint2 keep, flip;
  unsigned source, unused;
};

// A vote moves the state whichever way it goes.
__device__ uint2 result_words(bool vote) { return {vote ? 3u : 5u, 0}; }
template <class V>
__device__ uint2 result_words(V value) {
  return words_of(value);
}

__device__ uint2 apply(unsigned state, const Constants& own, T* counters) {
  const T v = from_words({(state & own.keep.x) ^ own.flip.x, (state & own.keep.y) ^ own.flip.y});
  [[maybe_unused]] const unsigned source = own.source;
  return result_words(OP);
}

__global__ void chain(const Constants* constants, unsigned* y, uint2* first, T* counters,
                      unsigned rounds) {
  const Constants own = constants[thread_index()];
  reset_counter(counters);
  unsigned state = own.seed;
  const uint2 result = apply(state, own, counters);
  if (blockIdx.x == 0) first[thread_index()] = result;

#pragma unroll 1
  for (unsigned round = 0; round < rounds; ++round) {
#pragma unroll
    for (int step = 0; step < STEPS; ++step) {
      const uint2 words = apply(state, own, counters);
      state += own.factor * (words.x + words.y);
    }
    state = churn(state, 1);
  }
  y[global_index()] = state;
}
