// Ranks each key among those of its warp's stretch that have its digit, and leaves the digits'
// counts in the warp's row of counters. Lower lanes come first, which keeps the sort stable.
// Its twin is shaders/include/sort_rank.glsl. Define `kBlock` and `counter` before including it.
#pragma once

constexpr unsigned kOwned = (256 + kBlock - 1) / kBlock;  // digits that each thread looks after
__device__ inline unsigned owned_digit(unsigned o) { return thread_index() * kOwned + o; }
__device__ inline unsigned digit_of(unsigned key, unsigned pass) {
  return __byte_perm(key, 0, 0x4440 + pass);
}

constexpr unsigned kRankBits = 12, kRankMask = (1 << kRankBits) - 1;

// First the keys' ranks, and then their places in the sorted tile: two to a register.
using Places = unsigned[(ITEMS + 1) / 2];

__device__ inline unsigned place_of(const Places& places, unsigned item) {
  return places[item / 2] >> item % 2 * 16 & 0xffff;
}

__device__ inline void advance(Places& places, unsigned item, unsigned by) {
  places[item / 2] += by << item % 2 * 16;
}

__device__ inline void start_ranking(Places& places) {
#pragma unroll
  for (unsigned item = 0; item < ITEMS; ++item) places[item / 2] = 0;
#pragma unroll
  for (unsigned k = 0; k < 256 / kWidth; ++k) counter(warp(), k * kWidth + lane()) = 0;
  __syncwarp();
}

// The lanes that have the same digit.
__device__ inline unsigned peers_of(unsigned digit) {
#if RANK_BY_MATCH
  return __match_any_sync(kAllLanes, digit);
#else
  unsigned peers = kAllLanes;
#pragma unroll
  for (unsigned bit = 0; bit < 8; ++bit) {
    // Written in C++, each bit takes twice the instructions.
    unsigned alike;
    asm volatile(
        "{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, -1; @!set not.b32 "
        "%0, %0; }"
        : "=r"(alike)
        : "r"(digit & 1u << bit));
    peers &= alike;
  }
  return peers;
#endif
}

// Takes the same time whatever the keys. Ends with a barrier.
__device__ inline void rank_by_peers(const unsigned (&keys)[ITEMS], unsigned pass, Places& places) {
  start_ranking(places);
#pragma unroll
  for (unsigned item = 0; item < ITEMS; ++item) {
    const unsigned digit = digit_of(keys[item], pass);
    const unsigned peers = peers_of(digit);
    const unsigned rank = counter(warp(), digit) + __popc(peers & lanemask_lt());
    __syncwarp();
    if ((peers & ~1u << lane()) == 0) counter(warp(), digit) = rank + 1;
    __syncwarp();
    advance(places, item, rank);
  }
  __syncthreads();
}

// Atomics on one counter take turns, so they are slow where many of a warp's keys share a digit.
__device__ inline bool is_skewed(unsigned sample_digit) {
  return __any_sync(kAllLanes, __popc(peers_of(sample_digit) & lanemask_lt()) >= 4);
}

// What a lane adds to a counter: 1 for the count, and above it a weight that falls by a third from
// lane to lane. That is as steep as 20 bits allow.
__device__ inline unsigned own_addend() {
  return unsigned(exp2f(0.575f * (31 - lane()))) << kRankBits | 1;
}

// Keys alone have no order to keep where the earlier passes found them all alike.
__device__ inline bool order_matters(const unsigned (&keys)[ITEMS], unsigned pass) {
  if (PAIRS == 1) return true;
  const unsigned differing = keys[0] ^ __shfl_sync(kAllLanes, keys[ITEMS - 1], kWidth - 1);
  return __any_sync(kAllLanes, (differing & (1u << 8 * pass) - 1) != 0);
}

// Counts the first `present` items. If `watch`, returns the most that a counter grew from a turn of
// this lane's to the end of that item.
__device__ inline unsigned take_turns(const unsigned (&keys)[ITEMS], unsigned pass, Places& places,
                                      unsigned present, unsigned addend, bool watch) {
  unsigned most_added = 0;
#pragma unroll
  for (unsigned item = 0; item < ITEMS; ++item) {
    const unsigned digit = digit_of(keys[item], pass);
    unsigned before;
    const bool jumps = DISORDER == 1 && lane() % 2 == 1;  // For tests: odd lanes go first.
    const unsigned added = item < present ? addend : 0;
    if (jumps) before = atomicAdd(&counter(warp(), digit), added);
    if (DISORDER == 1) __syncwarp();
    if (!jumps) before = atomicAdd(&counter(warp(), digit), added);
    if (watch) {
      __syncwarp();
      if (item < present) most_added = max(most_added, counter(warp(), digit) - before);
      __syncwarp();
    }
    advance(places, item, watch ? before & kRankMask : before);
  }
  return most_added;
}

// An atomic returns the right rank if the lanes take their turns in order. NVIDIA's do, but nothing
// promises it, so each lane checks what was added after it: any lower lane adds at least the next
// lower one's weight, which it takes several higher ones to reach. Returns whether the whole block
// is sure of its order. Only the first `present` items are counted. Ends with a barrier.
__shared__ bool in_doubt[WARPS];
__device__ inline bool rank_by_atomics(const unsigned (&keys)[ITEMS], unsigned pass, Places& places,
                                       unsigned present = ITEMS) {
  start_ranking(places);
  bool overtook = false;
  if (order_matters(keys, pass)) {
    const unsigned addend = own_addend();
    const unsigned most_added = take_turns(keys, pass, places, present, addend, true);
    const unsigned limit = addend + __shfl_up_sync(kAllLanes, addend, 1);
    overtook = __any_sync(kAllLanes, lane() > 0 && most_added >= limit);
  } else {
    take_turns(keys, pass, places, present, 1, false);
  }
  if (lane() == 0) in_doubt[warp()] = overtook;
  __syncthreads();
  return !__any_sync(kAllLanes, in_doubt[lane() % WARPS]);
}
