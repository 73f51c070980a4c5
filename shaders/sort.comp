#version 450
// One pass of a stable radix sort, on the byte PASS. Each block ranks a tile of keys, sorts it in
// shared memory, looks back for where each digit's run belongs, and writes the runs out.
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
#if RANK_BY_MATCH
#define CUDA_WARP_NV_PARTITION
#endif
#include "lanes.glsl"

const uint kBlock = WARPS * WIDTH;
const uint kTile = kBlock * ITEMS;
const uint kOwned = (256 + kBlock - 1) / kBlock;  // digits that each thread looks after

// A status is a flag above a 30-bit count. The flag for a prefix alternates, so what the last pass
// left reads as nothing, and the statuses are cleared only once.
const uint kTotal = 1, kPrefix = 2 + PASS % 2, kCountMask = (1 << 30) - 1;

layout(binding = 0) readonly buffer KeysIn { uint keys_in[]; };
layout(binding = 1) writeonly buffer KeysOut { uint keys_out[]; };
layout(binding = 2) readonly buffer ValuesIn { uint values_in[]; };
layout(binding = 3) writeonly buffer ValuesOut { uint values_out[]; };
layout(binding = 4) buffer State {
  uint histogram[4][256];
  uint tickets[32];
  uint status[];  // one for each tile and digit
};
layout(push_constant) uniform Args { uint n, max_spins, silent; };

#define TICKET_COUNTER tickets[PASS]
#include "tiles.glsl"

// A CPU driver would take seconds to compile the unrolled tile.
#if UNROLL
#define FOR_EACH_ITEM [[unroll]] for (uint item = 0; item < ITEMS; ++item)
#else
#define FOR_EACH_ITEM [[dont_unroll]] for (uint item = 0; item < ITEMS; ++item)
#endif

// A group of lanes ranks one stretch of the tile, with a row of counters of its own.
const uint kGroup = RANK_BY_ATOMICS != 0 ? min(16, WIDTH) : WIDTH;
const uint kGroups = kBlock / kGroup;
const uint kCountShift = RANK_BY_ATOMICS != 0 ? 16 : 0;

// First the groups' counters, and then the sorted tile. They share the space because NVIDIA's
// Vulkan gives all of an SM's blocks 48 KiB between them.
shared uint space[max(kTile, kGroups * 256)];
shared uint offsets[256];  // from a place in the sorted tile to one in the output
shared uvec2 warp_sums[WARPS];
shared uint stuck_at;

uint digit_of(uint key) { return bitfieldExtract(key, 8 * PASS, 8); }
uint owned_digit(uint o) { return thread_index() * kOwned + o; }
uint group() { return thread_index() / kGroup; }
uint member() { return thread_index() % kGroup; }
#define counter(of_group, digit) space[(of_group) * 256 + (digit)]

// Past the end the elements are all ones, which sort last and are never written.
#define load_tile(from, tile, elements)                                                     \
  {                                                                                         \
    const uint first = tile * kTile + group() * ITEMS * kGroup + member();                  \
    if (n - tile * kTile >= kTile) {                                                        \
      FOR_EACH_ITEM elements[item] = from[first + item * kGroup];                           \
    } else {                                                                                \
      FOR_EACH_ITEM {                                                                       \
        elements[item] = first + item * kGroup < n ? from[first + item * kGroup] : ~0u;     \
      }                                                                                     \
    }                                                                                       \
  }

// The lanes whose key has the same digit.
uvec4 peers_of(uint key) {
#if RANK_BY_MATCH
  return match_any(digit_of(key));
#else
  uvec4 peers = uvec4(~0u);
  [[unroll]] for (uint bit = 0; bit < 8; ++bit) {
    const bool set = (key & 1u << (8 * PASS + bit)) != 0;
    const uvec4 votes = ballot(set);
    peers &= mix(~votes, votes, bvec4(set));
  }
  return peers;
#endif
}

// Counts the key, and returns how many of its group had its digit before it. Lower lanes come
// first, which keeps the sort stable.
uint rank_in_group(uint key) {
  const uint digit = digit_of(key);
#if RANK_BY_ATOMICS
  // Under the count, each lane leaves a bit, so that one atomic also finds its peers.
  atomicAdd(counter(group(), digit), 1 << 16 | 1 << member());
  syncwarp_shared();
  const uint word = counter(group(), digit);
  const uint from_here = bitCount(word & (0xffff << member() & 0xffff));
  syncwarp_shared();
  if (from_here == 1) counter(group(), digit) = word & 0xffff0000;
  const uint rank = (word >> 16) - from_here;
#else
  const uvec4 peers = peers_of(key);
  const uint rank = counter(group(), digit) + popc(peers & lanemask_lt());
  syncwarp_shared();
  if (is_empty(peers & lanemask_gt())) counter(group(), digit) = rank + 1;
#endif
  syncwarp_shared();
  return rank;
}

void publish(uint tile, uint digit, uint flag, uint count) {
  if (!is_silent(tile, silent)) store_status(status[tile * 256 + digit], flag << 30 | count);
}

// Turns the groups' counts into their first places in the sorted tile.
void place_digits(uint tile, out uint totals[kOwned], out uint bases[kOwned]) {
  uvec2 own = uvec2(0);  // keys with this thread's digits: in the tile, and in the whole input
  [[unroll]] for (uint o = 0; o < kOwned; ++o) {
    const uint digit = owned_digit(o);
    totals[o] = 0;
    if (digit >= 256) break;
    [[unroll]] for (uint g = 0; g < kGroups; ++g) totals[o] += counter(g, digit) >> kCountShift;
    publish(tile, digit, kTotal, totals[o]);
    own += uvec2(totals[o], histogram[PASS][digit]);
  }

  const uvec2 through = uvec2(inclusive_scan(own.x), inclusive_scan(own.y));
  if (lane() == kWidth - 1) warp_sums[warp()] = through;
  barrier();
  uvec2 start = through - own;
  [[unroll]] for (uint w = 0; w < WARPS - 1; ++w) {
    if (w < warp()) start += warp_sums[w];
  }

  [[unroll]] for (uint o = 0; o < kOwned; ++o) {
    const uint digit = owned_digit(o);
    if (digit >= 256) break;
    bases[o] = start.y - start.x;
    start.y += histogram[PASS][digit];
    [[unroll]] for (uint g = 0; g < kGroups; ++g) {
      const uint count = counter(g, digit) >> kCountShift;
      counter(g, digit) = start.x;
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
void look_back(uint tile, uint totals[kOwned], uint bases[kOwned]) {
  uint left[kOwned];
  uint sums[kOwned];
  [[unroll]] for (uint o = 0; o < kOwned; ++o) {
    left[o] = tile;
    sums[o] = 0;
  }

  while (true) {
    [[unroll]] for (uint o = 0; o < kOwned; ++o) {
      const uint digit = owned_digit(o);
      if (digit >= 256) break;
      walk_back(digit, left[o], sums[o]);
      if (left[o] == 0) {
        publish(tile, digit, kPrefix, (sums[o] + totals[o]) & kCountMask);
      } else {
        atomicMax(stuck_at, left[o]);
      }
      offsets[digit] = bases[o] + sums[o];
    }
    barrier();
    const uint stuck = stuck_at;
    if (stuck == 0) return;

    // `offsets` is free for the counts, since the next round sets it again.
    for (uint digit = thread_index(); digit < 256; digit += kBlock) offsets[digit] = 0;
    barrier();
    if (thread_index() == 0) stuck_at = 0;
    [[dont_unroll]] for (uint i = thread_index(); i < kTile; i += kBlock) {
      atomicAdd(offsets[digit_of(keys_in[(stuck - 1) * kTile + i])], 1);
    }
    barrier();
    [[unroll]] for (uint o = 0; o < kOwned; ++o) {
      if (owned_digit(o) >= 256 || left[o] != stuck) continue;
      sums[o] += offsets[owned_digit(o)];
      --left[o];
    }
  }
}

void main() {
  const uint tile = claim_tile();
  if (tile * kTile >= n) return;
  const uint valid = n - tile * kTile;

  uint keys[ITEMS];
  load_tile(keys_in, tile, keys);
#if PAIRS
  uint values[ITEMS];  // Loaded early, they arrive during the ranking, and hold their registers longer.
  if (EARLY == 1) load_tile(values_in, tile, values);
#endif
  if (thread_index() == 0) stuck_at = 0;
  [[unroll]] for (uint k = 0; k < 256 / kGroup; ++k) counter(group(), k * kGroup + member()) = 0;
  syncwarp_shared();

  uint places[ITEMS];
  FOR_EACH_ITEM places[item] = rank_in_group(keys[item]);
  barrier();
  uint totals[kOwned];
  uint bases[kOwned];  // each digit's start in the output, less its start in the tile
  place_digits(tile, totals, bases);
  barrier();
  FOR_EACH_ITEM places[item] += counter(group(), digit_of(keys[item]));
  barrier();
  FOR_EACH_ITEM space[places[item]] = keys[item];
#if PAIRS
  if (EARLY == 0) load_tile(values_in, tile, values);
#endif
  look_back(tile, totals, bases);

  uint digits[(ITEMS + 3) / 4];  // kept, four to a register, for the values to follow
  FOR_EACH_ITEM {
    const uint place = item * kBlock + thread_index();
    const uint key = space[place];
    const uint target = offsets[digit_of(key)] + place;
    digits[item / 4] = (item % 4 == 0 ? 0 : digits[item / 4]) | digit_of(key) << item % 4 * 8;
    if (place < valid) keys_out[target] = key;
  }

#if PAIRS
  barrier();
  FOR_EACH_ITEM space[places[item]] = values[item];
  barrier();
  FOR_EACH_ITEM {
    const uint place = item * kBlock + thread_index();
    const uint value = space[place];
    const uint target = offsets[digits[item / 4] >> item % 4 * 8 & 255] + place;
    if (place < valid) values_out[target] = value;
  }
#endif
}
