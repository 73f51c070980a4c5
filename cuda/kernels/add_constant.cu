// y = x + constant. A block of one thread still occupies a whole warp.
#include "lanes.cuh"

__device__ void report_lanes(unsigned* lanes) {
  if (blockIdx.x != 0) return;
  const unsigned active_lanes = __popc(__ballot_sync(kAllLanes, true));
  if (threadIdx.x == 0) lanes[0] = active_lanes;
}

__global__ void add(const int* x, const int* constant, int* y, unsigned* lanes, unsigned n) {
  report_lanes(lanes);
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i] + constant[0];
}

// One lane loads the constant, and hands it to the rest of its warp.
__global__ void add_broadcast(const int* x, const int* constant, int* y, unsigned* lanes,
                              unsigned n) {
  report_lanes(lanes);
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const int value = i < n ? x[i] : 0;
  const int addend = __shfl_sync(kAllLanes, lane() == 0 ? constant[0] : 0, 0);
  if (i < n) y[i] = value + addend;
}
