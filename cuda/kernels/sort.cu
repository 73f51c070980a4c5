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

__shared__ unsigned sorted[kTile];
__shared__ unsigned places[WARPS][256];  // each warp's count of a digit, and then its next place
__shared__ unsigned offsets[256];        // from a place in `sorted` to one in the output
__shared__ uint2 warp_sums[WARPS];
__shared__ unsigned stuck_at;

__device__ unsigned digit_of(unsigned key) { return key >> 8 * PASS & 255; }
__device__ unsigned owned_digit(unsigned o) { return thread_index() * kOwned + o; }

// Past the end the elements are all ones, which sort last and are never written.
__device__ void load_tile(const unsigned* __restrict__ from, unsigned tile, unsigned n,
                          unsigned (&elements)[ITEMS]) {
  const unsigned first = tile * kTile + warp() * ITEMS * kWidth + lane();
  if (n - tile * kTile >= kTile) {
#pragma unroll
    for (unsigned item = 0; item < ITEMS; ++item) elements[item] = (from + first)[item * kWidth];
  } else {
#pragma unroll
    for (unsigned item = 0; item < ITEMS; ++item)
      elements[item] = first + item * kWidth < n ? (from + first)[item * kWidth] : ~0u;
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
    const bool set = (key & 1u << (8 * PASS + bit)) != 0;
    const unsigned votes = __ballot_sync(kAllLanes, set);
    peers &= set ? votes : ~votes;
  }
  return peers;
#endif
}

// Takes the next place for the key's digit. Lower lanes come first, which keeps the sort stable.
__device__ unsigned take_place(unsigned key) {
  const unsigned peers = peers_of(key);
  const unsigned place = places[warp()][digit_of(key)] + __popc(peers & lanemask_lt());
  __syncwarp();
  if ((peers & ~1u << lane()) == 0) places[warp()][digit_of(key)] = place + 1;
  __syncwarp();
  return place;
}

__device__ void publish(State* state, unsigned tile, unsigned digit, unsigned flag, unsigned count,
                        unsigned silent) {
  if (!is_silent(tile, silent))
    store_status(state->status + (tile * 256 + digit), flag << 30 | count);
}

// Turns the warps' counts into places, and starts each offset at where the digit begins in the
// output.
__device__ void place_digits(State* state, unsigned tile, unsigned silent,
                             unsigned (&totals)[kOwned]) {
  uint2 own = {0, 0};  // keys with this thread's digits: in the tile, and in the whole input
#pragma unroll
  for (unsigned o = 0; o < kOwned; ++o) {
    const unsigned digit = owned_digit(o);
    totals[o] = 0;
    if (digit >= 256) break;
#pragma unroll
    for (unsigned w = 0; w < WARPS; ++w) totals[o] += places[w][digit];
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
    offsets[digit] = start.y - start.x;
    start.y += state->histogram[PASS][digit];
#pragma unroll
    for (unsigned w = 0; w < WARPS; ++w) {
      const unsigned count = places[w][digit];
      places[w][digit] = start.x;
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
      words[w] = w < left ? load_status(state->status + ((left - 1 - w) * 256 + digit)) : 0;
#pragma unroll
    for (unsigned w = 0; w < WINDOW; ++w) {
      const unsigned flag = words[w] >> 30;
      if (flag != kTotal && flag != kPrefix) break;
      sum += words[w] & kCountMask;
      left = flag == kPrefix ? 0 : left - 1;
      spins = 0;
      if (flag == kPrefix) break;
    }
  }
}

// No block is promised progress while another waits. When a thread gives up on a tile, the whole
// block counts that tile's digits itself. Ends with a barrier.
__device__ void look_back(const unsigned* __restrict__ keys, State* state, unsigned tile,
                          const unsigned (&totals)[kOwned], unsigned max_spins, unsigned silent) {
  unsigned left[kOwned];
  unsigned sums[kOwned];
  bool done[kOwned];
#pragma unroll
  for (unsigned o = 0; o < kOwned; ++o) {
    done[o] = owned_digit(o) >= 256;
    left[o] = tile;
    sums[o] = 0;
  }

  while (true) {
#pragma unroll
    for (unsigned o = 0; o < kOwned; ++o) {
      if (done[o]) continue;
      walk_back(state, owned_digit(o), max_spins, left[o], sums[o]);
      done[o] = left[o] == 0;
      if (done[o]) {
        publish(state, tile, owned_digit(o), kPrefix, (sums[o] + totals[o]) & kCountMask, silent);
        offsets[owned_digit(o)] += sums[o];
      } else {
        atomicMax(&stuck_at, left[o]);
      }
    }
    __syncthreads();
    const unsigned stuck = stuck_at;
    if (stuck == 0) return;

    for (unsigned digit = thread_index(); digit < 256; digit += kBlock) places[0][digit] = 0;
    __syncthreads();
    if (thread_index() == 0) stuck_at = 0;
#pragma unroll 1
    for (unsigned i = thread_index(); i < kTile; i += kBlock)
      atomicAdd(&places[0][digit_of(keys[(stuck - 1) * kTile + i])], 1);
    __syncthreads();
#pragma unroll
    for (unsigned o = 0; o < kOwned; ++o) {
      if (done[o] || left[o] != stuck) continue;
      sums[o] += places[0][owned_digit(o)];
      --left[o];
    }
  }
}

__global__ void __launch_bounds__(kBlock)
    sort_pass(const unsigned* __restrict__ keys_in, unsigned* __restrict__ keys_out,
              const unsigned* __restrict__ values_in, unsigned* __restrict__ values_out,
              State* state, unsigned n, unsigned max_spins, unsigned silent) {
  const unsigned tile = claim_tile(&state->tickets[PASS]);
  if (tile * kTile >= n) return;
  const unsigned valid = n - tile * kTile;

  unsigned keys[ITEMS];
  load_tile(keys_in, tile, n, keys);
  if (thread_index() == 0) stuck_at = 0;
#pragma unroll
  for (unsigned k = 0; k < 256 / kWidth; ++k) places[warp()][k * kWidth + lane()] = 0;
  __syncwarp();

  // Counting comes before ranking so that the totals are published early.
#pragma unroll
  for (unsigned item = 0; item < ITEMS; ++item) atomicAdd(&places[warp()][digit_of(keys[item])], 1);
  __syncthreads();
  unsigned totals[kOwned];
  place_digits(state, tile, silent, totals);
  __syncthreads();

  unsigned taken[ITEMS];
#pragma unroll
  for (unsigned item = 0; item < ITEMS; ++item) {
    taken[item] = take_place(keys[item]);
    sorted[taken[item]] = keys[item];
  }
#if PAIRS
  unsigned values[ITEMS];
  load_tile(values_in, tile, n, values);
#endif
  look_back(keys_in, state, tile, totals, max_spins, silent);

  unsigned digits[(ITEMS + 3) / 4] = {};  // kept, four to a register, for the values to follow
#pragma unroll
  for (unsigned item = 0; item < ITEMS; ++item) {
    const unsigned place = item * kBlock + thread_index();
    const unsigned key = sorted[place];
    const unsigned target = offsets[digit_of(key)] + place;
    digits[item / 4] |= digit_of(key) << item % 4 * 8;
    if (place < valid) keys_out[target] = key;
  }

#if PAIRS
  __syncthreads();
#pragma unroll
  for (unsigned item = 0; item < ITEMS; ++item) sorted[taken[item]] = values[item];
  __syncthreads();
#pragma unroll
  for (unsigned item = 0; item < ITEMS; ++item) {
    const unsigned place = item * kBlock + thread_index();
    const unsigned value = sorted[place];
    const unsigned target = offsets[digits[item / 4] >> item % 4 * 8 & 255] + place;
    if (place < valid) values_out[target] = value;
  }
#endif
}
