// Each warp sums its elements into lane 0. The sum is repeated `rounds` times, with the round added
// to each element, so that the time is that of the sums and not of the loads.
#include "lanes.cuh"

// A lane that reads past the warp's edge gets its own value, and never feeds lane 0.
__device__ float shuffle_down(float value) {
  for (unsigned offset = kWidth / 2; offset > 0; offset /= 2) {
    value += __shfl_down_sync(kAllLanes, value, offset);
  }
  return value;
}

// CUDA has no one call that sums floats, so the shuffles are its best form.
__device__ float builtin(float value) { return shuffle_down(value); }

// The same steps through shared memory.
__device__ float shared_memory(float value) {
  __shared__ float slots[BLOCK];
  for (unsigned offset = kWidth / 2; offset > 0; offset /= 2) {
    slots[thread_index()] = value;
    __syncwarp();
    if (lane() < offset) value += slots[thread_index() + offset];
    __syncwarp();
  }
  return value;
}

__global__ void warp_reduce(const float* x, float* sums, unsigned n, unsigned rounds) {
  const unsigned i = global_index();
  const float value = i < n ? x[i] : 0.0f;
  float total = 0.0f;
  for (unsigned round = 0; round < rounds; ++round) total += METHOD(value + float(round));
  if (lane() == 0 && i < n) sums[i / kWidth] = total;
}
