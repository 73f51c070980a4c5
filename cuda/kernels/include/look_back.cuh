// Decoupled look-back: a tile publishes its total at once, then adds up its predecessors' totals
// back to one that has published its whole prefix. Its twin is shaders/include/look_back.glsl.
// Define `kTile`, and `weight(element)`, which is what the tiles add up, before including this.
#pragma once

#include "tiles.cuh"

struct State {
  unsigned ticket;
  unsigned long long status[1];  // one for each tile: a flag above a 32-bit value
};

constexpr unsigned kTotal = 1, kPrefix = 2;

struct Patience {
  unsigned spins, silent;
};

__device__ inline void publish(State* state, unsigned tile, unsigned flag, unsigned value,
                               Patience patience) {
  if (lane() != 0 || is_silent(tile, patience.silent)) return;
  store_status(state->status + tile, static_cast<unsigned long long>(flag) << 32 | value);
}

// This lane's share of a predecessor's total, from the input itself.
__device__ inline unsigned recount(const unsigned* x, unsigned tile) {
  unsigned sum = 0;
#pragma unroll 1
  for (unsigned i = lane(); i < kTile / 4; i += kWidth) {
    const uint4 quad = reinterpret_cast<const uint4*>(x)[tile * (kTile / 4) + i];
    sum += weight(quad.x) + weight(quad.y) + weight(quad.z) + weight(quad.w);
  }
  return sum;
}

// Run by one warp, which reads WINDOW statuses a lane at a time. No block is promised progress
// while another waits, so after `spins` looks in vain it works out the missing total itself.
__device__ inline unsigned look_back(const unsigned* x, State* state, unsigned tile,
                                     Patience patience) {
  unsigned sum = 0;
  unsigned spins = 0;
  for (unsigned left = tile; left > 0;) {
    unsigned long long words[WINDOW];
#pragma unroll
    for (unsigned w = 0; w < WINDOW; ++w) {
      const unsigned back = w * kWidth + lane();
      words[w] = back < left ? load_status(state->status + (left - 1 - back))
                             : static_cast<unsigned long long>(kPrefix) << 32;
    }

    // Totals count as far as the first gap or prefix.
    unsigned totals = 0;
    bool found_prefix = false;
#pragma unroll
    for (unsigned w = 0; w < WINDOW; ++w) {
      if (totals < w * kWidth) break;
      const unsigned flag = words[w] >> 32;
      const unsigned run =
          min(unsigned(__ffs(__ballot_sync(kAllLanes, flag != kTotal))) - 1, kWidth);
      const bool ends_here = lane() == run && flag == kPrefix;
      if (lane() < run || ends_here) sum += unsigned(words[w]);
      found_prefix = __any_sync(kAllLanes, ends_here);
      totals += run;
    }
    if (found_prefix) break;

    left -= totals;
    spins = totals > 0 ? 0 : spins + 1;
    if (spins > patience.spins) {
      sum += recount(x, --left);
      spins = 0;
    }
  }
  return reduce_add(sum);
}

// The sum of everything before this warp, in its own tile and in all earlier ones.
__device__ inline unsigned warp_prefix(const unsigned* x, State* state, unsigned tile,
                                       unsigned warp_total, Patience patience) {
  __shared__ unsigned warp_totals[BLOCK / kWidth];
  __shared__ unsigned tile_prefix;
  if (lane() == 0) warp_totals[warp()] = warp_total;
  __syncthreads();

  unsigned total = 0;
  unsigned before = 0;
#pragma unroll
  for (unsigned w = 0; w < BLOCK / kWidth; ++w) {
    if (w == warp()) before = total;
    total += warp_totals[w];
  }
  if (warp() == 0) {
    publish(state, tile, kTotal, total, patience);
    const unsigned prefix = look_back(x, state, tile, patience);
    publish(state, tile, kPrefix, prefix + total, patience);
    if (lane() == 0) tile_prefix = prefix;
  }
  __syncthreads();
  return tile_prefix + before;
}
