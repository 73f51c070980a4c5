#version 450
// One pass of a stable radix sort, on the byte `pass`. Each block ranks a tile of keys, sorts it in
// shared memory, looks back for where each digit's run belongs, and writes the runs out.
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
#if RANK_BY_MATCH
#define CUDA_WARP_NV_PARTITION
#endif
#include "lanes.glsl"
#include "library.glsl"

const uint kBlock = WARPS * WIDTH;
const uint kTile = kBlock * ITEMS;

// A status is a flag above a 30-bit count. The flag for a prefix alternates, so what the last pass
// left reads as nothing, and the statuses are cleared only once.
const uint kTotal = 1, kCountMask = (1 << 30) - 1;

layout(binding = 4) buffer State {
  uint histogram[4][256];
  uint tickets[32];
  uint status[];  // one for each tile and digit
};
layout(push_constant) uniform Args { uint n, pass, max_spins, silent; LIBRARY_ARGS };
#include "library_count.glsl"

uint prefix_flag() { return 2 + pass % 2; }

// The tile is sorted in PARTS, so that a large one, whose runs are long, needs little shared memory.
const uint kPartItems = (ITEMS + PARTS - 1) / PARTS;
const uint kPart = kBlock * kPartItems;

// First the warps' counters and notes, and then a part of the sorted tile. They share the space
// because NVIDIA's Vulkan gives all of an SM's blocks 48 KiB, and two blocks of keys need every byte.
const uint kCounterWords = WARPS * (256 + 3);
shared uint space[kPart > kCounterWords ? kPart : kCounterWords];
shared uint offsets[256];  // from a place in the sorted tile to one in the output

#define counter(of_warp, digit) space[(of_warp) * 256 + (digit)]
#define in_doubt(of_warp) counter(WARPS, of_warp)
#define warp_sum(of_warp, which) counter(WARPS, WARPS + 2 * (of_warp) + (which))

#define TICKET_COUNTER tickets[pass]
#define claimed offsets[0]
#include "tiles.glsl"
#include "sort_keys.glsl"
#include "sort_rank.glsl"
#include "sort_records.glsl"

// Keys alone may leave the first pass in any order, so there a tile claims its runs instead.
bool looks_back() { return kStable || pass > 0; }

// Where a run starts among the keys with its digit. The first tile's statuses serve as counters. A
// padded tile takes the end, so that its padding falls past the output.
uint claim_run(uint tile, uint digit, uint total, uint overall) {
  const uint padding = kTile - min(n - tile * kTile, kTile);
  if (padding == 0) return atomicAdd(status[digit], total);
  return overall - total + (digit == 255 ? padding : 0);
}

void publish(uint tile, uint digit, uint flag, uint count) {
  if (looks_back() && !is_silent(tile, silent)) store_status(status[tile * 256 + digit], flag << 30 | count);
}

// Turns the warps' counts into their first places in the sorted tile.
void place_digits(uint tile, uint overall[kOwned], out uint totals[kOwned], out uint bases[kOwned]) {
  uvec2 own = uvec2(0);  // keys with this thread's digits: in the tile, and in the whole input
  [[unroll]] for (uint o = 0; o < kOwned; ++o) {
    const uint digit = owned_digit(o);
    totals[o] = 0;
    if (digit >= 256) break;
    [[unroll]] for (uint w = 0; w < WARPS; ++w) totals[o] += counter(w, digit) & kRankMask;
    publish(tile, digit, kTotal, totals[o]);
    own += uvec2(totals[o], overall[o]);
  }

  const uvec2 through = uvec2(inclusive_scan(own.x), inclusive_scan(own.y));
  if (lane() == kWidth - 1) {
    warp_sum(warp(), 0) = through.x;
    warp_sum(warp(), 1) = through.y;
  }
  barrier();
  uvec2 start = through - own;
  [[unroll]] for (uint w = 0; w < WARPS - 1; ++w) {
    if (w < warp()) start += uvec2(warp_sum(w, 0), warp_sum(w, 1));
  }

  [[unroll]] for (uint o = 0; o < kOwned; ++o) {
    const uint digit = owned_digit(o);
    if (digit >= 256) break;
    bases[o] = start.y - start.x;
    start.y += overall[o];
    [[unroll]] for (uint w = 0; w < WARPS; ++w) {
      const uint count = counter(w, digit) & kRankMask;
      counter(w, digit) = start.x;
      start.x += count;
    }
  }
}

// Adds one digit's counts from the `left` tiles before, WINDOW at a time, until it meets a prefix
// or has looked `max_spins` times in vain.
void walk_back(uint digit, inout uint left, inout uint sum) {
  for (uint spins = 0; left > 0 && spins <= max_spins; ++spins) {
    uint words[WINDOW];
    [[unroll]] for (uint w = 0; w < WINDOW; ++w) {
      words[w] = load_status(status[(left - min(w + 1, left)) * 256 + digit]);
    }
    [[unroll]] for (uint w = 0; w < WINDOW; ++w) {
      const uint flag = words[w] >> 30;
      if (flag != kTotal && flag != prefix_flag()) break;
      sum += words[w] & kCountMask;
      left = flag == prefix_flag() ? 0 : left - 1;
      spins = 0;
      if (left == 0) break;
    }
  }
}

// A thread that gives up with `left` tiles to go writes kStuck - left, which is below any offset.
const int kStuck = -(1 << 30);

// Sets `offsets`. No block is promised progress while another waits, so when a thread gives up on a
// tile, the whole block counts that tile's digits itself. Ends with a barrier.
void look_back(uint tile, uint totals[kOwned], uint bases[kOwned], uint sums[kOwned]) {
  uint left[kOwned];
  [[unroll]] for (uint o = 0; o < kOwned; ++o) left[o] = looks_back() ? tile : 0;

  while (true) {
    [[unroll]] for (uint o = 0; o < kOwned; ++o) {
      const uint digit = owned_digit(o);
      if (digit >= 256) break;
      walk_back(digit, left[o], sums[o]);
      if (left[o] == 0) publish(tile, digit, prefix_flag(), (sums[o] + totals[o]) & kCountMask);
      offsets[digit] = left[o] == 0 ? bases[o] + sums[o] : kStuck - left[o];
    }
    barrier();
    int least = 0;
    [[unroll]] for (uint k = 0; k < 256; k += WIDTH) least = min(least, int(offsets[k + lane()]));
    // The loop must end on a vote. If not, NVIDIA's compiler lets the lanes stay apart.
    if (!any(least < kStuck)) return;
    for (uint apart = 1; apart < WIDTH; apart *= 2) least = min(least, shfl_xor(least, apart));
    const uint stuck = kStuck - least;

    // `offsets` is free for the counts, since the next round sets it again.
    barrier();
    for (uint digit = thread_index(); digit < 256; digit += kBlock) offsets[digit] = 0;
    barrier();
    [[dont_unroll]] for (uint i = thread_index(); i < kTile; i += kBlock) {
      atomicAdd(offsets[digit_of(load_key((stuck - 1) * kTile + i))], 1);
    }
    barrier();
    [[unroll]] for (uint o = 0; o < kOwned; ++o) {
      if (owned_digit(o) >= 256 || left[o] != stuck) continue;
      sums[o] += offsets[owned_digit(o)];
      --left[o];
    }
  }
}

// Puts those of the words that belong in this part at their places in shared memory.
void scatter(uint words[ITEMS], Places places, uint part) {
  FOR_EACH_ITEM {
    const uint at = place_of(places, item) - part * kPart;
    if (PARTS == 1 || at < kPart) space[at] = words[item];
  }
}

// A write that fills part of a sector costs L2 more than a whole one. With ALIGNED, each warp's
// stretch of places overlaps the next one's, and a sector is written by the warp that has its start.
const uint kSectorWords = 8;
const uint kOverlap = ALIGNED * (kSectorWords - 1), kStretch = WIDTH - kOverlap;
const uint kTurn = WARPS * kStretch, kTurns = (kPart + kTurn - 1) / kTurn;

uint size_of(uint part) { return min(kPart, kTile - min(part * kPart, kTile)); }
uint place_in_part(uint turn) { return turn * kTurn + (thread_index() - warp() * kOverlap); }
bool may_overrun(uint part, uint turn) { return (turn + 1) * kTurn + kOverlap > size_of(part); }

void gather(out uint words[kTurns], uint part) {
  TILE_LOOP for (uint turn = 0; turn < kTurns; ++turn) {
    if (turn * kTurn >= size_of(part)) break;
    const uint at = place_in_part(turn);
    words[turn] = space[may_overrun(part, turn) ? min(at, size_of(part) - 1) : at];
  }
}

void write_part(uint part, uint keys[kTurns], uint values[kTurns]) {
  TILE_LOOP for (uint turn = 0; turn < kTurns; ++turn) {
    if (turn * kTurn >= size_of(part)) break;
    const uint at = place_in_part(turn);
    const uint i = offsets[digit_of(keys[turn])] + (part * kPart + at);
    const uint start = lane() - (turn == 0 ? min(i % kSectorWords, at) : i % kSectorWords);
    if ((ALIGNED == 0 || start < kStretch) && (!may_overrun(part, turn) || at < size_of(part)))
      store_record(i, keys[turn], values[turn]);
  }
}

// For a pass in which all keys have one digit. The next pass must not find an earlier one's prefix.
void copy_tile(uint tile, uint keys[ITEMS], uint values[ITEMS]) {
  const uint first = tile * kTile + warp() * ITEMS * kWidth + lane();
  FOR_EACH_ITEM store_record(first + item * kWidth, keys[item], values[item]);
  for (uint digit = thread_index(); digit < 256; digit += kBlock) store_status(status[tile * 256 + digit], 0u);
}

void main() {
  const uint tile = claim_tile();
  if (tile * kTile >= n) return;

  // Every warp takes the same sample, so all rank in the same way.
  const uint sample_key = load_key(min(tile * kTile + lane(), n - 1));
  uint keys[ITEMS];
  uint values[ITEMS];
  load_tile(tile, keys, values);
  uint overall[kOwned];  // how many keys of the whole input have this thread's digits
  [[unroll]] for (uint o = 0; o < kOwned; ++o) overall[o] = histogram[pass][owned_digit(o) % 256];

  // The last tile's padding is all one digit.
  const bool try_atomics = RANK_BY_ATOMICS == 1 && n - tile * kTile >= kTile && !is_skewed(digit_of(sample_key));
  // All lanes agree, and the vote lets the compiler see that they stay together.
  if (!try_atomics && any(histogram[pass][digit_of(sample_key)] == n)) {
    if (EARLY == 0) load_values(tile, values);
    copy_tile(tile, keys, values);
    return;
  }

  uint touched[kTouches];
  touch_tile(tile + TOUCH, touched);
  Places places;
  if (!try_atomics || !rank_by_atomics(keys, places, ITEMS)) rank_by_peers(keys, places);
  uint totals[kOwned];
  uint bases[kOwned];  // each digit's start in the output, less its start in the tile
  place_digits(tile, overall, totals, bases);
  uint claimed_at[kOwned];
  [[unroll]] for (uint o = 0; o < kOwned; ++o) {
    const bool claims = !looks_back() && owned_digit(o) < 256;
    claimed_at[o] = claims ? claim_run(tile, owned_digit(o), totals[o], overall[o]) : 0;
  }
  barrier();
  FOR_EACH_ITEM advance(places, item, counter_of(keys[item]));

  // Loaded only now, the values leave their registers free during the ranking.
  if (EARLY == 0) load_values(tile, values);

  [[unroll]] for (uint part = 0; part < PARTS; ++part) {
    uint sorted_keys[kTurns];
    uint sorted_values[kTurns];
    barrier();
    scatter(keys, places, part);
    if (PAIRS == 1) {
      barrier();
      gather(sorted_keys, part);
      barrier();
      scatter(values, places, part);
    }
    if (part == 0) {
      look_back(tile, totals, bases, claimed_at);
    } else {
      barrier();
    }
    gather(sorted_values, part);
    if (PAIRS == 1) write_part(part, sorted_keys, sorted_values);
    if (PAIRS == 0) write_part(part, sorted_values, sorted_values);
  }
  keep(touched);
}
