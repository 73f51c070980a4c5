// Ranks each key among those of its warp's stretch that have its digit, and leaves the digits'
// counts in the warp's row of counters. Lower lanes come first, which keeps the sort stable.
// Its twin is cuda/kernels/include/sort_rank.cuh. Define `kBlock`, `counter`, `in_doubt` and `pass` before including it.

// A CPU driver would take seconds to compile the unrolled tile.
#if UNROLL
#define TILE_LOOP [[unroll]]
#else
#define TILE_LOOP [[dont_unroll]]
#endif
#define FOR_EACH_ITEM TILE_LOOP for (uint item = 0; item < ITEMS; ++item)

const uint kOwned = (256 + kBlock - 1) / kBlock;  // digits that each thread looks after
uint owned_digit(uint o) { return thread_index() * kOwned + o; }
uint digit_of(uint key) {
  if (RANGED == 1) return key >> min(first_bit + 8 * pass, 31) & (range_mask() >> 8 * pass & 255);
  return key >> 8 * pass & 255;
}
// counter(warp(), digit_of(key)), in one instruction fewer.
#define counter_of(key) counter(0, bitfieldInsert(warp() << 8, RANGED == 1 ? digit_of(key) : (key) >> 8 * pass, 0, 8))

// Whether records that sort alike can differ, so that their order shows.
const bool kStable = PAIRS == 1 || RANGED == 1;

const uint kRankBits = WIDTH <= 32 ? 12 : 16, kRankMask = (1 << kRankBits) - 1;

// First the keys' ranks, and then their places in the sorted tile: two to a register.
const uint kPlaceWords = (ITEMS + 1) / 2;
#define Places uint[kPlaceWords]
#define place_of(places, item) (places[item / 2] >> item % 2 * 16 & 0xffff)
#define advance(places, item, by) places[item / 2] += (by) << item % 2 * 16

void start_ranking(out Places places) {
  FOR_EACH_ITEM places[item / 2] = 0;
  [[unroll]] for (uint k = 0; k < 256 / WIDTH; ++k) counter(warp(), k * kWidth + lane()) = 0;
  syncwarp_shared();
}

// The lanes that have the same digit.
uvec4 peers_of(uint digit) {
#if RANK_BY_MATCH
  return match_any(digit);
#else
  uvec4 peers = uvec4(~0u);
  [[unroll]] for (uint bit = 0; bit < 8; ++bit) {
    const bool set = (digit & 1u << bit) != 0;
    const uvec4 votes = ballot(set);
    peers &= mix(~votes, votes, bvec4(set));
  }
  return peers;
#endif
}

// Takes the same time whatever the keys. Ends with a barrier.
void rank_by_peers(uint keys[ITEMS], out Places places) {
  start_ranking(places);
  FOR_EACH_ITEM {
    const uint digit = digit_of(keys[item]);
    const uvec4 peers = peers_of(digit);
    const uint rank = counter(warp(), digit) + popc(peers & lanemask_lt());
    syncwarp_shared();
    if (is_empty(peers & lanemask_gt())) counter(warp(), digit) = rank + 1;
    syncwarp_shared();
    advance(places, item, rank);
  }
  barrier();
}

// Atomics on one counter take turns, so they are slow where many of a warp's keys share a digit.
bool is_skewed(uint sample_digit) { return any(popc(peers_of(sample_digit) & lanemask_lt()) >= 4); }

// What a lane adds to a counter: 1 for the count, and above it a weight that falls by a third from
// lane to lane. That is as steep as 20 bits allow.
uint own_addend() { return uint(exp2(0.575 * (31 - lane()))) << kRankBits | 1; }

// Keys alone have no order to keep where the earlier passes found them all alike.
bool order_matters(uint keys[ITEMS]) {
  if (kStable) return true;
  const uint differing = keys[0] ^ shfl(keys[ITEMS - 1], kWidth - 1);
  return any((differing & (1u << 8 * pass) - 1) != 0);
}

// Counts the first `present` items. If `watch`, returns the most that a counter grew from a turn of
// this lane's to the end of that item.
uint take_turns(uint keys[ITEMS], inout Places places, uint present, uint addend, bool watch) {
  uint most_added = 0;
  FOR_EACH_ITEM {
    uint before;
    const bool jumps = DISORDER == 1 && lane() % 2 == 1;  // For tests: odd lanes go first.
    const uint added = item < present ? addend : 0;
    if (jumps) before = atomicAdd(counter_of(keys[item]), added);
    if (DISORDER == 1) syncwarp_shared();
    if (!jumps) before = atomicAdd(counter_of(keys[item]), added);
    if (watch) {
      syncwarp_shared();
      if (item < present) most_added = max(most_added, counter_of(keys[item]) - before);
      syncwarp_shared();
    }
    advance(places, item, watch ? before & kRankMask : before);
  }
  return most_added;
}

// An atomic returns the right rank if the lanes take their turns in order. NVIDIA's do, but nothing
// promises it, so each lane checks what was added after it: any lower lane adds at least the next
// lower one's weight, which it takes several higher ones to reach. Returns whether the whole block
// is sure of its order. Only the first `present` items are counted. Ends with a barrier.
bool rank_by_atomics(uint keys[ITEMS], out Places places, uint present) {
  start_ranking(places);
  bool overtook = false;
  // On a CPU every warp watches, since Mesa 22.3's lavapipe loses stores if they take different loops.
  const bool matters = order_matters(keys);
  if (matters || UNROLL == 0) {
    const uint addend = own_addend();
    const uint most_added = take_turns(keys, places, present, addend, true);
    const uint limit = addend + shfl_up(addend, 1);
    overtook = matters && any(lane() > 0 && most_added >= limit);
  } else {
    take_turns(keys, places, present, 1, false);
  }
  if (lane() == 0) in_doubt(warp()) = uint(overtook);
  barrier();
  bool doubted = false;
  [[unroll]] for (uint w = 0; w < WARPS; w += WIDTH) doubted = doubted || in_doubt((w + lane()) % WARPS) != 0;
  return !any(doubted);
}
