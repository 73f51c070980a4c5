#version 450
// The whole sort of an input that one block can hold, in one launch. For each byte the block ranks
// its keys, and sorts them through shared memory back into its registers.
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
#if RANK_BY_MATCH
#define CUDA_WARP_NV_PARTITION
#endif
#include "lanes.glsl"
#include "library.glsl"
#include "tiles.glsl"

layout(binding = 0) readonly buffer KeysIn { uint keys_in[]; };
layout(binding = 1) writeonly buffer KeysOut { uint keys_out[]; };
layout(binding = 2) readonly buffer ValuesIn { uint values_in[]; };
layout(binding = 3) writeonly buffer ValuesOut { uint values_out[]; };
layout(push_constant) uniform Args { uint n; LIBRARY_ARGS };
#include "library_count.glsl"

const uint kBlock = WARPS * WIDTH;

shared uint counters[WARPS * 256];
shared uint sorted[kBlock * ITEMS];
shared uint warp_sums[WARPS];

#define counter(of_warp, digit) counters[(of_warp) * 256 + (digit)]
shared uint doubts[WARPS];
#define in_doubt(of_warp) doubts[of_warp]
uint pass;

#include "sort_keys.glsl"
#include "sort_rank.glsl"

// Each warp has one stretch of the input.
uint index_of(uint item) { return (warp() * ITEMS + item) * kWidth + lane(); }

// Turns the warps' counts into their first places.
void place_digits() {
  uint own = 0;
  TILE_LOOP for (uint o = 0; o < kOwned; ++o) {
    if (owned_digit(o) >= 256) break;
    [[unroll]] for (uint w = 0; w < WARPS; ++w) own += counter(w, owned_digit(o)) & kRankMask;
  }

  const uint through = inclusive_scan(own);
  if (lane() == kWidth - 1) warp_sums[warp()] = through;
  barrier();
  uint before = 0;
  [[unroll]] for (uint w = 0; w < WARPS; w += WIDTH) before += w + lane() < warp() ? warp_sums[w + lane()] : 0;
  uint start = through - own + reduce_add(before);

  TILE_LOOP for (uint o = 0; o < kOwned; ++o) {
    if (owned_digit(o) >= 256) break;
    uint counts[WARPS];
    [[unroll]] for (uint w = 0; w < WARPS; ++w) counts[w] = counter(w, owned_digit(o)) & kRankMask;
    [[unroll]] for (uint w = 0; w < WARPS; ++w) {
      counter(w, owned_digit(o)) = start;
      start += counts[w];
    }
  }
}

void exchange(inout uint words[ITEMS], Places places, uint present) {
  FOR_EACH_ITEM if (item < present) sorted[place_of(places, item)] = words[item];
  barrier();
  FOR_EACH_ITEM if (item < present) words[item] = sorted[index_of(item)];
}

void main() {
  // Past the end the keys are all ones, which rank last and are never moved.
  const uint present = (n - min(index_of(0), n) + kWidth - 1) / kWidth;
  uint keys[ITEMS];
  uint values[ITEMS];
  FOR_EACH_ITEM {
    keys[item] = item < present ? ordered(keys_in[index_of(item)]) : ~0u;
    values[item] = PAIRS == 1 && item < present ? values_in[index_of(item)] : 0;
  }

  [[dont_unroll]] for (pass = 0; 8 * pass < (RANGED == 1 ? bit_count : 32); ++pass) {
    Places places;
    if (RANK_BY_ATOMICS == 0 || !rank_by_atomics(keys, places, present)) rank_by_peers(keys, places);
    place_digits();
    barrier();
    FOR_EACH_ITEM advance(places, item, counter_of(keys[item]));
    exchange(keys, places, present);
    if (PAIRS == 1) {
      barrier();
      exchange(values, places, present);
    }
  }

  FOR_EACH_ITEM {
    if (item >= present) break;
    keys_out[index_of(item)] = as_stored(keys[item]);
    if (PAIRS == 1) values_out[index_of(item)] = values[item];
  }
}
