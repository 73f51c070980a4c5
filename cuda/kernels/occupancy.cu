// Counts how many blocks are resident at once. Each checks in, works for a while and checks out.
// No block waits for another. LIVE sets its need for registers, and SHARED_WORDS for shared memory.
#include "block_sum.cuh"

struct Residency {
  unsigned now;
  unsigned peak;
};

__global__ void occupancy(const unsigned* seeds, unsigned* sums, Residency* residency,
                          unsigned rounds) {
  __shared__ unsigned ballast[SHARED_WORDS];
  if (thread_index() == 0) atomicMax(&residency->peak, atomicAdd(&residency->now, 1) + 1);
  __syncthreads();

  const unsigned seed = seeds[global_index() % SEEDS];
  unsigned values[LIVE];
#pragma unroll
  for (unsigned k = 0; k < LIVE; ++k) values[k] = seed + k;
#pragma unroll 1
  for (unsigned round = 0; round < rounds; ++round) {
#pragma unroll
    for (unsigned k = 0; k < LIVE; ++k) values[k] = churn(values[k], values[(k + 1) % LIVE]);
  }
  unsigned sum = 0;
#pragma unroll
  for (unsigned k = 0; k < LIVE; ++k) sum += values[k];

  // Slots that the compiler cannot predict keep all of the shared memory allocated.
  ballast[(thread_index() + rounds) % SHARED_WORDS] = sum;
  __syncthreads();
  sum = block_sum(ballast[((thread_index() ^ 1) + rounds) % SHARED_WORDS]);
  if (thread_index() == 0) {
    sums[blockIdx.x] = sum;
    atomicSub(&residency->now, 1);
  }
}
