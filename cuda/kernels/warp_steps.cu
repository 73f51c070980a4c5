// One warp's sum, which writes down every lane's value after each step.
#include "lanes.cuh"

__global__ void warp_steps(const unsigned* x, unsigned* rows) {
  unsigned value = x[lane()];
  unsigned row = 0;
  rows[lane()] = value;
  for (unsigned offset = kWidth / 2; offset > 0; offset /= 2) {
    value += __shfl_down_sync(kAllLanes, value, offset);
    rows[++row * kWidth + lane()] = value;
  }
}
