// c = a + b. One instruction runs over all the lanes of a warp, each with registers of its own.
#include "lanes.cuh"

// Every thread runs this. It finds its element from its block's number and its own number in that
// block. The last block may reach past the end.
__global__ void plain(const float* a, const float* b, float* c, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

// Of each two lanes, one loads both of their a's and the other both b's. A shuffle then trades the
// value that each does not need. No lane may leave early, because its partner reads from it.
__global__ void shuffle(const float* a, const float* b, float* c, unsigned n) {
  const unsigned i = global_index();
  const unsigned partner = i ^ 1;
  const bool loads_a = lane() % 2 == 0;
  const float own = i < n ? (loads_a ? a[i] : b[i]) : 0.0f;
  const float theirs = partner < n ? (loads_a ? a[partner] : b[partner]) : 0.0f;
  const float received = __shfl_xor_sync(kAllLanes, theirs, 1);
  if (i < n) c[i] = own + received;
}
