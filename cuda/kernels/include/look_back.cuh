// Decoupled look-back: a tile publishes its total at once, then adds up its predecessors' totals
// back to one that has published its whole prefix. Its twin is shaders/include/look_back.glsl.
// Define `kTile`, and `weight(element)`, which is what the tiles add up, before including this.
#pragma once

#include "tiles.cuh"

struct State {
  unsigned ticket;
  unsigned long long status[1];  // one for each tile, PITCH apart: a flag above a 32-bit value
};

constexpr unsigned kTotal = 1, kPrefix = 2;

struct Patience {
  unsigned spins, silent;
};

__device__ inline unsigned long long* status_of(State* state, unsigned tile) {
  return state->status + tile * PITCH;
}

__device__ inline void publish(State* state, unsigned tile, unsigned flag, unsigned value,
                               Patience patience) {
  if (lane() != 0 || is_silent(tile, patience.silent)) return;
  store_status(status_of(state, tile), static_cast<unsigned long long>(flag) << 32 | value);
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

// Every waiting tile polls the same few lines of L2, so it watches only the one status that it
// needs.
__device__ inline bool has_published(State* state, unsigned tile, Patience patience) {
  for (unsigned spin = 0; spin < patience.spins; ++spin) {
    if (__any_sync(kAllLanes, load_status(status_of(state, tile)) != 0)) return true;
  }
  return false;
}

// Run by one warp, with a lane for each predecessor. No block is promised progress while another
// waits, so after `spins` looks in vain it works out the missing total itself.
__device__ inline unsigned look_back(const unsigned* x, State* state, unsigned tile,
                                     Patience patience) {
  unsigned sum = 0;
  for (unsigned left = tile; left > 0;) {
    const unsigned long long word = load_status(status_of(state, left - 1 - min(lane(), left - 1)));
    const unsigned flag = lane() < left ? word >> 32 : 0;

    // Totals count as far as the first gap or prefix.
    const unsigned run = min(unsigned(__ffs(__ballot_sync(kAllLanes, flag != kTotal))) - 1, kWidth);
    const bool ends_here = lane() == run && flag == kPrefix;
    if (lane() < run || ends_here) sum += unsigned(word);
    if (__any_sync(kAllLanes, ends_here)) break;
    left -= run;
    if (run < kWidth && left > 0 && !has_published(state, left - 1, patience))
      sum += recount(x, --left);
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
