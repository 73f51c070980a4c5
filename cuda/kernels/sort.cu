// One pass of a stable radix sort, on the byte `pass`. Each block ranks a tile of keys, sorts it in
// shared memory, looks back for where each digit's run belongs, and writes the runs out.
#include "tiles.cuh"

constexpr unsigned kBlock = WARPS * kWidth;
constexpr unsigned kTile = kBlock * ITEMS;

// A status is a flag above a 30-bit count. The flag for a prefix alternates, so what the last pass
// left reads as nothing, and the statuses are cleared only once.
constexpr unsigned kTotal = 1, kCountMask = (1 << 30) - 1;
__device__ unsigned prefix_flag(unsigned pass) { return 2 + pass % 2; }

struct State {
  unsigned histogram[4][256];
  unsigned tickets[32];
  unsigned status[1];  // one for each tile and digit
};

// The tile is sorted in PARTS, so that a large one, whose runs are long, needs little shared
// memory.
constexpr unsigned kPartItems = (ITEMS + PARTS - 1) / PARTS;
constexpr unsigned kPart = kBlock * kPartItems;

// First the warps' counters, and then a part of the sorted tile. They share the space because
// NVIDIA's Vulkan gives all of an SM's blocks 48 KiB between them.
__shared__ unsigned space[kPart > WARPS * 256 ? kPart : WARPS * 256];
__shared__ unsigned offsets[256];  // from a place in the sorted tile to one in the output
__shared__ uint2 warp_sums[WARPS];
__shared__ unsigned stuck_at;

__device__ unsigned& counter(unsigned of_warp, unsigned digit) {
  return space[of_warp * 256 + digit];
}

#include "sort_rank.cuh"
#include "sort_records.cuh"

// Keys alone may leave the first pass in any order, so there a tile claims its runs instead.
__device__ bool looks_back(unsigned pass) { return PAIRS == 1 || pass > 0; }

// Where a run starts among the keys with its digit. The first tile's statuses serve as counters. A
// padded tile takes the end, so that its padding falls past the output.
__device__ unsigned claim_run(State* state, unsigned n, unsigned tile, unsigned digit,
                              unsigned total, unsigned overall) {
  const unsigned padding = kTile - min(n - tile * kTile, kTile);
  if (padding == 0) return atomicAdd(&state->status[digit], total);
  return overall - total + (digit == 255 ? padding : 0);
}

__device__ void publish(State* state, unsigned pass, unsigned tile, unsigned digit, unsigned flag,
                        unsigned count, unsigned silent) {
  if (looks_back(pass) && !is_silent(tile, silent))
    store_status(state->status + (tile * 256 + digit), flag << 30 | count);
}

// Turns the warps' counts into their first places in the sorted tile.
__device__ void place_digits(State* state, unsigned pass, unsigned tile, unsigned silent,
                             const unsigned (&overall)[kOwned], unsigned (&totals)[kOwned],
                             unsigned (&bases)[kOwned]) {
  uint2 own = {0, 0};  // keys with this thread's digits: in the tile, and in the whole input
#pragma unroll
  for (unsigned o = 0; o < kOwned; ++o) {
    const unsigned digit = owned_digit(o);
    totals[o] = 0;
    if (digit >= 256) break;
#pragma unroll
    for (unsigned w = 0; w < WARPS; ++w) totals[o] += counter(w, digit) & kRankMask;
    publish(state, pass, tile, digit, kTotal, totals[o], silent);
    own = {own.x + totals[o], own.y + overall[o]};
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
    start.y += overall[o];
#pragma unroll
    for (unsigned w = 0; w < WARPS; ++w) {
      const unsigned count = counter(w, digit) & kRankMask;
      counter(w, digit) = start.x;
      start.x += count;
    }
  }
}

// Adds one digit's counts from the `left` tiles before, WINDOW at a time, until it meets a prefix
// or has looked `max_spins` times in vain.
__device__ void walk_back(State* state, unsigned pass, unsigned digit, unsigned max_spins,
                          unsigned& left, unsigned& sum) {
  for (unsigned spins = 0; left > 0 && spins <= max_spins; ++spins) {
    unsigned words[WINDOW];
#pragma unroll
    for (unsigned w = 0; w < WINDOW; ++w)
      words[w] = load_status(state->status + ((left - min(w + 1, left)) * 256 + digit));
#pragma unroll
    for (unsigned w = 0; w < WINDOW; ++w) {
      const unsigned flag = words[w] >> 30;
      if (flag != kTotal && flag != prefix_flag(pass)) break;
      sum += words[w] & kCountMask;
      left = flag == prefix_flag(pass) ? 0 : left - 1;
      spins = 0;
      if (left == 0) break;
    }
  }
}

// Sets `offsets`. No block is promised progress while another waits, so when a thread gives up on a
// tile, the whole block counts that tile's digits itself. Ends with a barrier.
__device__ void look_back(const Buffers& io, State* state, unsigned tile,
                          const unsigned (&totals)[kOwned], const unsigned (&bases)[kOwned],
                          unsigned (&sums)[kOwned], unsigned max_spins, unsigned silent) {
  unsigned left[kOwned];
#pragma unroll
  for (unsigned o = 0; o < kOwned; ++o) left[o] = looks_back(io.pass) ? tile : 0;

  while (true) {
#pragma unroll
    for (unsigned o = 0; o < kOwned; ++o) {
      const unsigned digit = owned_digit(o);
      if (digit >= 256) break;
      walk_back(state, io.pass, digit, max_spins, left[o], sums[o]);
      if (left[o] == 0) {
        publish(state, io.pass, tile, digit, prefix_flag(io.pass),
                (sums[o] + totals[o]) & kCountMask, silent);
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
      atomicAdd(&offsets[digit_of(load_key(io, (stuck - 1) * kTile + i), io.pass)], 1);
    __syncthreads();
#pragma unroll
    for (unsigned o = 0; o < kOwned; ++o) {
      if (owned_digit(o) >= 256 || left[o] != stuck) continue;
      sums[o] += offsets[owned_digit(o)];
      --left[o];
    }
  }
}

// Puts those of the words that belong in this part at their places in shared memory.
__device__ void scatter(const unsigned (&words)[ITEMS], const Places& places, unsigned part) {
#pragma unroll
  for (unsigned item = 0; item < ITEMS; ++item) {
    const unsigned at = place_of(places, item) - part * kPart;
    if (PARTS == 1 || at < kPart) space[at] = words[item];
  }
}

// A write that fills part of a sector costs L2 more than a whole one. With ALIGNED, each warp's
// stretch of places overlaps the next one's, and a sector is written by the warp that has its
// start.
constexpr unsigned kSectorWords = 8;
constexpr unsigned kOverlap = ALIGNED * (kSectorWords - 1), kStretch = kWidth - kOverlap;
constexpr unsigned kTurn = WARPS * kStretch, kTurns = (kPart + kTurn - 1) / kTurn;

__device__ unsigned size_of(unsigned part) { return min(kPart, kTile - min(part * kPart, kTile)); }
__device__ unsigned place_in_part(unsigned turn) {
  return turn * kTurn + (thread_index() - warp() * kOverlap);
}
__device__ bool may_overrun(unsigned part, unsigned turn) {
  return (turn + 1) * kTurn + kOverlap > size_of(part);
}

__device__ void gather(unsigned (&words)[kTurns], unsigned part) {
#pragma unroll
  for (unsigned turn = 0; turn < kTurns; ++turn) {
    if (turn * kTurn >= size_of(part)) break;
    const unsigned at = place_in_part(turn);
    words[turn] = space[may_overrun(part, turn) ? min(at, size_of(part) - 1) : at];
  }
}

__device__ void write_part(const Buffers& io, unsigned part, const unsigned (&keys)[kTurns],
                           const unsigned (&values)[kTurns]) {
#pragma unroll
  for (unsigned turn = 0; turn < kTurns; ++turn) {
    if (turn * kTurn >= size_of(part)) break;
    const unsigned at = place_in_part(turn);
    const unsigned i = offsets[digit_of(keys[turn], io.pass)] + (part * kPart + at);
    const unsigned start = lane() - (turn == 0 ? min(i % kSectorWords, at) : i % kSectorWords);
    if ((ALIGNED == 0 || start < kStretch) && (!may_overrun(part, turn) || at < size_of(part)))
      store_record(io, i, keys[turn], values[turn]);
  }
}

// For a pass in which all keys have one digit. The next pass must not find an earlier one's prefix.
__device__ void copy_tile(const Buffers& io, State* state, unsigned tile,
                          const unsigned (&keys)[ITEMS], const unsigned (&values)[ITEMS]) {
  const unsigned first = tile * kTile + warp() * ITEMS * kWidth + lane();
#pragma unroll
  for (unsigned item = 0; item < ITEMS; ++item)
    store_record(io, first + item * kWidth, keys[item], values[item]);
  for (unsigned digit = thread_index(); digit < 256; digit += kBlock)
    store_status(state->status + (tile * 256 + digit), 0);
}

__global__ void __launch_bounds__(kBlock, blocks_with(kBlock, (2 + PAIRS) * ITEMS + 36))
    sort_pass(const unsigned* keys_in, unsigned* keys_out, const unsigned* values_in,
              unsigned* values_out, State* state, unsigned n, unsigned pass, unsigned max_spins,
              unsigned silent) {
  const Buffers io{keys_in, keys_out, values_in, values_out, n, pass};
  const unsigned tile = claim_tile(&state->tickets[pass]);
  if (tile * kTile >= n) return;

  // Every warp takes the same sample, so all rank in the same way.
  const unsigned sample_key = load_key(io, min(tile * kTile + lane(), n - 1));
  unsigned keys[ITEMS];
  unsigned values[ITEMS];
  load_tile(io, tile, keys, values);
  unsigned overall[kOwned];  // how many keys of the whole input have this thread's digits
#pragma unroll
  for (unsigned o = 0; o < kOwned; ++o) overall[o] = state->histogram[pass][owned_digit(o) % 256];
  if (thread_index() == 0) stuck_at = 0;

  // The last tile's padding is all one digit.
  const bool try_atomics =
      RANK_BY_ATOMICS == 1 && n - tile * kTile >= kTile && !is_skewed(digit_of(sample_key, pass));
  // All lanes agree, and the vote lets the compiler see that they stay together.
  if (!try_atomics &&
      __any_sync(kAllLanes, state->histogram[pass][digit_of(sample_key, pass)] == n)) {
    if (EARLY == 0) load_values(io, tile, values);
    copy_tile(io, state, tile, keys, values);
    return;
  }

  prefetch_tile(io, tile + PREFETCH);
  Places places;
  if (!try_atomics || !rank_by_atomics(keys, pass, places)) rank_by_peers(keys, pass, places);
  unsigned totals[kOwned];
  unsigned bases[kOwned];  // each digit's start in the output, less its start in the tile
  place_digits(state, pass, tile, silent, overall, totals, bases);
  unsigned claimed_at[kOwned];
#pragma unroll
  for (unsigned o = 0; o < kOwned; ++o) {
    const bool claims = !looks_back(pass) && owned_digit(o) < 256;
    claimed_at[o] = claims ? claim_run(state, n, tile, owned_digit(o), totals[o], overall[o]) : 0;
  }
  __syncthreads();
#pragma unroll
  for (unsigned item = 0; item < ITEMS; ++item)
    advance(places, item, counter(warp(), digit_of(keys[item], pass)));

  // Loaded only now, the values leave their registers free during the ranking.
  if (EARLY == 0) load_values(io, tile, values);

#pragma unroll
  for (unsigned part = 0; part < PARTS; ++part) {
    unsigned sorted_keys[kTurns];
    unsigned sorted_values[kTurns];
    __syncthreads();
    scatter(keys, places, part);
    if (PAIRS == 1) {
      __syncthreads();
      gather(sorted_keys, part);
      __syncthreads();
      scatter(values, places, part);
    }
    if (part == 0) {
      look_back(io, state, tile, totals, bases, claimed_at, max_spins, silent);
    } else {
      __syncthreads();
    }
    gather(sorted_values, part);
    write_part(io, part, PAIRS == 1 ? sorted_keys : sorted_values, sorted_values);
  }
}
