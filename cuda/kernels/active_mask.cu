// Which lanes of its warp are running beside each thread.
#include "lanes.cuh"

__device__ void store_mask(unsigned* masks, unsigned mask) { masks[thread_index()] = mask; }

// The lanes of the last warp that the block does not fill are never active.
__global__ void straight(unsigned* masks) { store_mask(masks, __activemask()); }

// In a branch, only lanes that took it can be active. Neither API promises that all of them are.
__global__ void branched(unsigned* masks) {
  if (lane() % 3 == 0) {
    store_mask(masks, __activemask());
  } else {
    store_mask(masks, 0);
  }
}
