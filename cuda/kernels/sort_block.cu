// The whole sort of an input that one block can hold, in one launch. For each byte the block ranks
// its keys, and sorts them through shared memory back into its registers.
#include "tiles.cuh"

constexpr unsigned kBlock = WARPS * kWidth;

__shared__ unsigned counters[WARPS * 256];
__shared__ unsigned sorted[kBlock * ITEMS];
__shared__ unsigned warp_sums[WARPS];

__device__ unsigned& counter(unsigned of_warp, unsigned digit) {
  return counters[of_warp * 256 + digit];
}

#include "sort_rank.cuh"

// Each warp has one stretch of the input.
__device__ unsigned index_of(unsigned item) { return (warp() * ITEMS + item) * kWidth + lane(); }

// Turns the warps' counts into their first places.
__device__ void place_digits() {
  unsigned own = 0;
#pragma unroll
  for (unsigned o = 0; o < kOwned; ++o) {
    if (owned_digit(o) >= 256) break;
#pragma unroll
    for (unsigned w = 0; w < WARPS; ++w) own += counter(w, owned_digit(o)) & kRankMask;
  }

  const unsigned through = inclusive_scan(own);
  if (lane() == kWidth - 1) warp_sums[warp()] = through;
  __syncthreads();
  unsigned start = through - own + reduce_add(lane() < warp() ? warp_sums[lane()] : 0);

#pragma unroll
  for (unsigned o = 0; o < kOwned; ++o) {
    if (owned_digit(o) >= 256) break;
    unsigned counts[WARPS];
#pragma unroll
    for (unsigned w = 0; w < WARPS; ++w) counts[w] = counter(w, owned_digit(o)) & kRankMask;
#pragma unroll
    for (unsigned w = 0; w < WARPS; ++w) {
      counter(w, owned_digit(o)) = start;
      start += counts[w];
    }
  }
}

__device__ void exchange(unsigned (&words)[ITEMS], const Places& places, unsigned present) {
#pragma unroll
  for (unsigned item = 0; item < ITEMS; ++item) {
    if (item < present) sorted[place_of(places, item)] = words[item];
  }
  __syncthreads();
#pragma unroll
  for (unsigned item = 0; item < ITEMS; ++item) {
    if (item < present) words[item] = sorted[index_of(item)];
  }
}

__global__ void __launch_bounds__(kBlock)
    sort_block(const unsigned* keys_in, unsigned* keys_out, const unsigned* values_in,
               unsigned* values_out, unsigned n) {
  // Past the end the keys are all ones, which rank last and are never moved.
  const unsigned present = (n - min(index_of(0), n) + kWidth - 1) / kWidth;
  unsigned keys[ITEMS];
  unsigned values[ITEMS];
#pragma unroll
  for (unsigned item = 0; item < ITEMS; ++item) {
    keys[item] = item < present ? keys_in[index_of(item)] : ~0u;
    values[item] = PAIRS == 1 && item < present ? values_in[index_of(item)] : 0;
  }

#pragma unroll 1
  for (unsigned pass = 0; pass < 4; ++pass) {
    Places places;
    if (RANK_BY_ATOMICS == 0 || !rank_by_atomics(keys, pass, places, present))
      rank_by_peers(keys, pass, places);
    place_digits();
    __syncthreads();
#pragma unroll
    for (unsigned item = 0; item < ITEMS; ++item)
      advance(places, item, counter(warp(), digit_of(keys[item], pass)));
    exchange(keys, places, present);
    if (PAIRS == 1) {
      __syncthreads();
      exchange(values, places, present);
    }
  }

#pragma unroll
  for (unsigned item = 0; item < ITEMS; ++item) {
    if (item >= present) break;
    keys_out[index_of(item)] = keys[item];
    if (PAIRS == 1) values_out[index_of(item)] = values[item];
  }
}
