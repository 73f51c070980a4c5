// One pass of a stable radix sort, on the byte PASS. Each block ranks a tile of keys, sorts it in
// shared memory, looks back for where each digit's run belongs, and writes the runs out.
#include "tiles.cuh"

constexpr unsigned kBlock = WARPS * kWidth;
constexpr unsigned kTile = kBlock * ITEMS;
constexpr unsigned kOwned = (256 + kBlock - 1) / kBlock;  // digits that each thread looks after

// A status is a flag above a 30-bit count. The flag for a prefix alternates, so what the last pass
// left reads as nothing, and the statuses are cleared only once.
constexpr unsigned kTotal = 1, kPrefix = 2 + PASS % 2, kCountMask = (1 << 30) - 1;

struct State {
  unsigned histogram[4][256];
  unsigned tickets[32];
  unsigned status[1];  // one for each tile and digit
};

// A group of lanes ranks one stretch of the tile, with a row of counters of its own.
constexpr unsigned kGroup = RANK_BY_ATOMICS ? 16 : kWidth;
constexpr unsigned kGroups = kBlock / kGroup;
constexpr unsigned kCountShift = RANK_BY_ATOMICS ? 16 : 0;

// First the groups' counters, and then the sorted tile. They share the space because NVIDIA's
// Vulkan gives all of an SM's blocks 48 KiB between them.
__shared__ unsigned space[kTile > kGroups * 256 ? kTile : kGroups * 256];
__shared__ unsigned offsets[256];  // from a place in the sorted tile to one in the output
__shared__ uint2 warp_sums[WARPS];
__shared__ unsigned stuck_at;

__device__ unsigned digit_of(unsigned key) { return __byte_perm(key, 0, 0x4440 + PASS); }
__device__ unsigned owned_digit(unsigned o) { return thread_index() * kOwned + o; }
__device__ unsigned group() { return thread_index() / kGroup; }
__device__ unsigned member() { return thread_index() % kGroup; }
__device__ unsigned& counter(unsigned of_group, unsigned digit) {
  return space[of_group * 256 + digit];
}

// Past the end the elements are all ones, which sort last and are never written.
__device__ void load_tile(const unsigned* __restrict__ from, unsigned tile, unsigned n,
                          unsigned (&elements)[ITEMS]) {
  const unsigned first = tile * kTile + group() * ITEMS * kGroup + member();
  if (n - tile * kTile >= kTile) {
#pragma unroll
    for (unsigned item = 0; item < ITEMS; ++item) elements[item] = (from + first)[item * kGroup];
  } else {
#pragma unroll
    for (unsigned item = 0; item < ITEMS; ++item)
      elements[item] = first + item * kGroup < n ? (from + first)[item * kGroup] : ~0u;
  }
}

// The lanes whose key has the same digit.
__device__ unsigned peers_of(unsigned key) {
#if RANK_BY_MATCH
  return __match_any_sync(kAllLanes, digit_of(key));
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
        : "r"(key & 1u << (8 * PASS + bit)));
    peers &= alike;
  }
  return peers;
#endif
}

// Counts the key, and returns how many of its group had its digit before it. Lower lanes come
// first, which keeps the sort stable.
__device__ unsigned rank_in_group(unsigned key) {
  unsigned& count = counter(group(), digit_of(key));
#if RANK_BY_ATOMICS
  // Under the count, each lane leaves a bit, so that one atomic also finds its peers.
  atomicAdd(&count, 1 << 16 | 1 << member());
  __syncwarp();
  const unsigned word = count;
  const unsigned from_here = __popc(word & (0xffff << member() & 0xffff));
  __syncwarp();
  if (from_here == 1) count = word & 0xffff0000;
  const unsigned rank = (word >> 16) - from_here;
#else
  const unsigned peers = peers_of(key);
  const unsigned rank = count + __popc(peers & lanemask_lt());
  __syncwarp();
  if ((peers & ~1u << lane()) == 0) count = rank + 1;
#endif
  __syncwarp();
  return rank;
}

__device__ void publish(State* state, unsigned tile, unsigned digit, unsigned flag, unsigned count,
                        unsigned silent) {
  if (!is_silent(tile, silent))
    store_status(state->status + (tile * 256 + digit), flag << 30 | count);
}

// Turns the groups' counts into their first places in the sorted tile.
__device__ void place_digits(State* state, unsigned tile, unsigned silent,
                             unsigned (&totals)[kOwned], unsigned (&bases)[kOwned]) {
  uint2 own = {0, 0};  // keys with this thread's digits: in the tile, and in the whole input
#pragma unroll
  for (unsigned o = 0; o < kOwned; ++o) {
    const unsigned digit = owned_digit(o);
    totals[o] = 0;
    if (digit >= 256) break;
#pragma unroll
    for (unsigned g = 0; g < kGroups; ++g) totals[o] += counter(g, digit) >> kCountShift;
    publish(state, tile, digit, kTotal, totals[o], silent);
    own = {own.x + totals[o], own.y + state->histogram[PASS][digit]};
  }

  const uint2 through = {inclusive_scan(own.x), inclusive_scan(own.y)};
  if (lane() == kWidth - 1) warp_sums[warp()] = through;
  __syncthreads();
  uint2 start = {through.x - own.x, through.y - own.y};
#pragma unroll
  for (unsigned w = 0; w < WARPS - 1; ++w) {
    if (w < warp()) start = {start.x + warp_sums[w].x, start.y + warp_sums[w].y};
  }

#pragma unroll
  for (unsigned o = 0; o < kOwned; ++o) {
    const unsigned digit = owned_digit(o);
    if (digit >= 256) break;
    bases[o] = start.y - start.x;
    start.y += state->histogram[PASS][digit];
#pragma unroll
    for (unsigned g = 0; g < kGroups; ++g) {
      const unsigned count = counter(g, digit) >> kCountShift;
      counter(g, digit) = start.x;
      start.x += count;
    }
  }
}

// Adds one digit's counts from the `left` tiles before, WINDOW at a time, until it meets a prefix
// or has looked `max_spins` times in vain.
__device__ void walk_back(State* state, unsigned digit, unsigned max_spins, unsigned& left,
                          unsigned& sum) {
  for (unsigned spins = 0; left > 0 && spins <= max_spins; ++spins) {
    unsigned words[WINDOW];
#pragma unroll
    for (unsigned w = 0; w < WINDOW; ++w)
      words[w] = load_status(state->status + ((left - min(w + 1, left)) * 256 + digit));
#pragma unroll
    for (unsigned w = 0; w < WINDOW; ++w) {
      const unsigned flag = words[w] >> 30;
      if (flag != kTotal && flag != kPrefix) break;
      sum += words[w] & kCountMask;
      left = flag == kPrefix ? 0 : left - 1;
      spins = 0;
      if (left == 0) break;
    }
  }
}

// Sets `offsets`. No block is promised progress while another waits, so when a thread gives up on a
// tile, the whole block counts that tile's digits itself. Ends with a barrier.
__device__ void look_back(const unsigned* __restrict__ keys, State* state, unsigned tile,
                          const unsigned (&totals)[kOwned], const unsigned (&bases)[kOwned],
                          unsigned max_spins, unsigned silent) {
  unsigned left[kOwned];
  unsigned sums[kOwned];
#pragma unroll
  for (unsigned o = 0; o < kOwned; ++o) {
    left[o] = tile;
    sums[o] = 0;
  }

  while (true) {
#pragma unroll
    for (unsigned o = 0; o < kOwned; ++o) {
      const unsigned digit = owned_digit(o);
      if (digit >= 256) break;
      walk_back(state, digit, max_spins, left[o], sums[o]);
      if (left[o] == 0) {
        publish(state, tile, digit, kPrefix, (sums[o] + totals[o]) & kCountMask, silent);
      } else {
        atomicMax(&stuck_at, left[o]);
      }
      offsets[digit] = bases[o] + sums[o];
    }
    __syncthreads();
    const unsigned stuck = stuck_at;
    if (stuck == 0) return;

    // `offsets` is free for the counts, since the next round sets it again.
    for (unsigned digit = thread_index(); digit < 256; digit += kBlock) offsets[digit] = 0;
    __syncthreads();
    if (thread_index() == 0) stuck_at = 0;
#pragma unroll 1
    for (unsigned i = thread_index(); i < kTile; i += kBlock)
      atomicAdd(&offsets[digit_of(keys[(stuck - 1) * kTile + i])], 1);
    __syncthreads();
#pragma unroll
    for (unsigned o = 0; o < kOwned; ++o) {
      if (owned_digit(o) >= 256 || left[o] != stuck) continue;
      sums[o] += offsets[owned_digit(o)];
      --left[o];
    }
  }
}

__global__ void __launch_bounds__(kBlock, blocks_with(kBlock, 2 * ITEMS + 36))
    sort_pass(const unsigned* __restrict__ keys_in, unsigned* __restrict__ keys_out,
              const unsigned* __restrict__ values_in, unsigned* __restrict__ values_out,
              State* state, unsigned n, unsigned max_spins, unsigned silent) {
  const unsigned tile = claim_tile(&state->tickets[PASS]);
  if (tile * kTile >= n) return;
  const unsigned valid = n - tile * kTile;

  unsigned keys[ITEMS];
  load_tile(keys_in, tile, n, keys);
#if PAIRS
  unsigned values[ITEMS];  // Loaded early, they arrive during the ranking, and hold their registers
                           // longer.
  if (EARLY == 1) load_tile(values_in, tile, n, values);
#endif
  if (thread_index() == 0) stuck_at = 0;
#pragma unroll
  for (unsigned k = 0; k < 256 / kGroup; ++k) counter(group(), k * kGroup + member()) = 0;
  __syncwarp();

  unsigned places[ITEMS];
#pragma unroll
  for (unsigned item = 0; item < ITEMS; ++item) places[item] = rank_in_group(keys[item]);
  __syncthreads();
  unsigned totals[kOwned];
  unsigned bases[kOwned];  // each digit's start in the output, less its start in the tile
  place_digits(state, tile, silent, totals, bases);
  __syncthreads();
#pragma unroll
  for (unsigned item = 0; item < ITEMS; ++item)
    places[item] += counter(group(), digit_of(keys[item]));
  __syncthreads();
#pragma unroll
  for (unsigned item = 0; item < ITEMS; ++item) space[places[item]] = keys[item];
#if PAIRS
  if (EARLY == 0) load_tile(values_in, tile, n, values);
#endif
  look_back(keys_in, state, tile, totals, bases, max_spins, silent);

  unsigned digits[(ITEMS + 3) / 4] = {};  // kept, four to a register, for the values to follow
#pragma unroll
  for (unsigned item = 0; item < ITEMS; ++item) {
    const unsigned place = item * kBlock + thread_index();
    const unsigned key = space[place];
    const unsigned target = offsets[digit_of(key)] + place;
    digits[item / 4] |= digit_of(key) << item % 4 * 8;
    if (place < valid) keys_out[target] = key;
  }

#if PAIRS
  __syncthreads();
#pragma unroll
  for (unsigned item = 0; item < ITEMS; ++item) space[places[item]] = values[item];
  __syncthreads();
#pragma unroll
  for (unsigned item = 0; item < ITEMS; ++item) {
    const unsigned place = item * kBlock + thread_index();
    const unsigned value = space[place];
    const unsigned target = offsets[digits[item / 4] >> item % 4 * 8 & 255] + place;
    if (place < valid) values_out[target] = value;
  }
#endif
}
