// Each lane votes on whether its element is odd. A ballot gathers a warp's votes into one mask.
#include "lanes.cuh"

__global__ void vote_odd(const unsigned* x, unsigned* masks, unsigned* counts, unsigned n) {
  const unsigned i = global_index();
  const unsigned mask = __ballot_sync(kAllLanes, i < n && x[i] % 2 == 1);
  if (lane() != 0 || i >= n) return;

  masks[i / kWidth] = mask;
  counts[i / kWidth] = __popc(mask);
}
