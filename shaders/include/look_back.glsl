// Decoupled look-back: a tile publishes its total at once, then adds up its predecessors' totals
// back to one that has published its whole prefix. Its twin is cuda/kernels/include/look_back.cuh.
// Define `kTile`, and `weight(element)`, which is what the tiles add up, before including this.

layout(binding = 2) buffer State {
  uint ticket;
  uint64_t status[];  // one for each tile, PITCH apart: a flag above a 32-bit value
};

#define TICKET_COUNTER ticket
shared uint claimed;
#include "tiles.glsl"

const uint kTotal = 1, kPrefix = 2;

// Every lane stores the same word, so that none has to leave the others.
void publish(uint tile, uint flag, uint value) {
  if (!is_silent(tile, silent)) store_status(status[tile * PITCH], packUint2x32(uvec2(value, flag)));
}

// This lane's share of a predecessor's total, from the input itself. The host keeps a tile to a whole
// number of quads a lane, so all lanes leave the loop together.
uint recount(uint tile) {
  uint sum = 0;
  [[dont_unroll]] for (uint i = lane(); i < kTile / 4; i += kWidth) {
    const uvec4 quad = x_quads[tile * (kTile / 4) + i];
    sum += weight(quad.x) + weight(quad.y) + weight(quad.z) + weight(quad.w);
  }
  return sum;
}

// Every waiting tile polls the same few lines of L2, so it watches only the one status that it needs.
bool has_published(uint tile) {
  for (uint spin = 0; spin < max_spins; ++spin) {
    if (any(load_status(status[tile * PITCH]) != 0)) return true;
  }
  return false;
}

// Run by one warp, with a lane for each predecessor. No block is promised progress while another
// waits, so after `max_spins` looks in vain it works out the missing total itself.
//
// Inside a branch that only one warp takes, nothing makes lanes that have parted meet again. So
// here they never part: every branch is on a vote, and a lane's own choices are made with mix().
uint look_back(uint tile) {
  uint sum = 0;
  for (uint left = tile; left > 0;) {
    const uvec2 word = unpackUint2x32(load_status(status[(left - 1 - min(lane(), left - 1)) * PITCH]));
    const uint flag = mix(0u, word.y, lane() < left);

    // Totals count as far as the first gap or prefix.
    const uint run = min(ffs(ballot(flag != kTotal)) - 1, kWidth);
    const bool ends_here = all(bvec2(lane() == run, flag == kPrefix));
    sum += mix(0u, word.x, any(bvec2(lane() < run, ends_here)));
    if (any(ends_here)) break;
    left -= run;
    if (run < kWidth && left > 0 && !has_published(left - 1)) sum += recount(--left);
  }
  return reduce_add(sum);
}

// The sum of everything before this warp, in its own tile and in all earlier ones.
shared uint warp_totals[BLOCK / WIDTH];
shared uint tile_prefix;
uint warp_prefix(uint tile, uint warp_total) {
  if (lane() == 0) warp_totals[warp()] = warp_total;
  barrier();

  uint total = 0;
  uint before = 0;
  [[unroll]] for (uint w = 0; w < BLOCK / WIDTH; ++w) {
    if (w == warp()) before = total;
    total += warp_totals[w];
  }
  if (warp() == 0) {
    publish(tile, kTotal, total);
    const uint prefix = look_back(tile);
    publish(tile, kPrefix, prefix + total);
    if (lane() == 0) tile_prefix = prefix;
  }
  barrier();
  return tile_prefix + before;
}
