// Counts bytes into 256 bins. With PLACES = 4, each byte of a word has bins of its own, which is
// what the radix sort starts from.
#include "lanes.cuh"

// Each bin has a counter in each of shared memory's 32 banks, and each lane keeps to a bank that no
// other lane is using. So no atomic waits for another, whatever the data.
__shared__ unsigned counters[256 * 32];

// With four places, each owns 8 of the banks, and each 8 lanes start at a different byte.
__device__ void count_word(unsigned word) {
  if (PLACES == 4) word = __funnelshift_r(word, word, thread_index() & 24);
#pragma unroll
  for (unsigned k = 0; k < 4; ++k) {
    const unsigned bank = (thread_index() + (PLACES == 4 ? 8 * k : 0)) % 32;
    atomicAdd(&counters[(word >> 8 * k & 255) * 32 + bank], 1);
  }
}

__device__ void count_quad(uint4 quad) {
  count_word(quad.x);
  count_word(quad.y);
  count_word(quad.z);
  count_word(quad.w);
}

// The input is n elements of PLACES bytes: `quads` groups of 16 bytes, and then a tail.
__global__ void __launch_bounds__(BLOCK)
    histogram(const uint4* __restrict__ x, unsigned* y, unsigned n) {
  constexpr unsigned kPerQuad = 16 / PLACES;
  const unsigned quads = n / kPerQuad;
  for (unsigned i = thread_index(); i < 256 * 32; i += BLOCK) counters[i] = 0;
  __syncthreads();

  constexpr unsigned kTile = BLOCK * ITEMS;
  unsigned start = blockIdx.x * kTile;
  for (; start + kTile <= quads; start += gridDim.x * kTile) {
    uint4 loaded[ITEMS];
#pragma unroll
    for (unsigned item = 0; item < ITEMS; ++item)
      loaded[item] = (x + start + thread_index())[item * BLOCK];
#pragma unroll
    for (unsigned item = 0; item < ITEMS; ++item) count_quad(loaded[item]);
  }
  for (unsigned i = start + thread_index(); i < quads; i += BLOCK) count_quad(x[i]);
  if (global_index() < n % kPerQuad) {
    if (PLACES == 4) {
      count_word(reinterpret_cast<const unsigned*>(x + quads)[global_index()]);
    } else {
      const unsigned byte = reinterpret_cast<const unsigned char*>(x + quads)[global_index()];
      atomicAdd(&counters[byte * 32 + global_index() % 4 * 8], 1);
    }
  }
  __syncthreads();

  // Four lanes add up a bin, 8 counters each.
  for (unsigned i = thread_index(); i < 256 * 4; i += BLOCK) {
    unsigned sum = 0;
#pragma unroll
    for (unsigned k = 0; k < 8; ++k) sum += counters[i * 8 + (k + i / 4) % 8];
    if (PLACES == 1) {
      sum += __shfl_xor_sync(kAllLanes, sum, 1);
      sum += __shfl_xor_sync(kAllLanes, sum, 2);
    }
    if (i % 4 < PLACES && sum != 0) atomicAdd(&y[i % 4 * 256 + i / 4], sum);
  }
}
