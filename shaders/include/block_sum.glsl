// GLSL has no templates: define T before including this.

#include "lanes.glsl"

// Adds neighbours, then neighbouring pairs, and so on: the same tree at every width.
T warp_sum(T value) {
  precise T sum = value;
  [[unroll]] for (uint offset = 1; offset < kWidth; offset *= 2) {
    sum += shfl_xor(sum, offset);
  }
  return sum;
}

// Continues that tree over a 1D block of whole warps. Thread 0 gets the result.
shared T warp_sums[gl_WorkGroupSize.x / 4];  // Enough for the narrowest subgroup.
T block_sum(T value) {
  for (uint count = gl_WorkGroupSize.x / kWidth; count > 1; count /= kWidth) {
    value = warp_sum(value);
    barrier();
    if (lane() == 0) warp_sums[warp()] = value;
    barrier();
    value = thread_index() < count ? warp_sums[thread_index()] : T(0);
  }
  return warp_sum(value);
}
