// What a launch costs when there is next to nothing to do.
#include "lanes.cuh"

// One store, so that there is proof that it ran.
__global__ void empty(unsigned* values) { values[0] = 1; }

// Each launch needs the one before it. Lanes trade values, so a lost or overlapped launch shows.
__global__ void link(unsigned* values) {
  const unsigned value = values[thread_index()];
  values[thread_index()] = churn(value, __shfl_xor_sync(kAllLanes, value, 1));
}
