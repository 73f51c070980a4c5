// Each block takes the next ticket. Nothing promises an order, so the tickets are a permutation.
#include "lanes.cuh"

// The first lane takes the ticket and the last lane records it: a shuffle carries it across.
__global__ void block_order(unsigned* next, unsigned* tickets, unsigned blocks) {
  if (blockIdx.x >= blocks || warp() != 0) return;
  const unsigned ticket = __shfl_sync(kAllLanes, lane() == 0 ? atomicAdd(next, 1) : 0, 0);
  if (lane() == kWidth - 1) tickets[blockIdx.x] = ticket;
}
