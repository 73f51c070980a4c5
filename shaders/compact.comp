#version 450
// Keeps the non-zero elements, in order, in one pass. A ballot gives each lane its place, so every
// store of a warp is to consecutive words.
#include "single_pass.glsl"
#include "library.glsl"

layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 0) readonly buffer XQuads { uvec4 x_quads[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
layout(binding = 3) writeonly buffer Count { uint count[]; };
layout(push_constant) uniform Args { uint n, max_spins, silent; LIBRARY_ARGS };
#include "library_count.glsl"

const uint kTile = BLOCK * ITEMS;
uint weight(uint element) { return element != 0 ? 1 : 0; }

#include "look_back.glsl"

void main() {
  const uint tile = claim_tile();
  if (tile > 0 && tile * kTile >= n) return;
  const uint remaining = n - tile * kTile;

  const uint first = tile * kTile + warp() * ITEMS * kWidth + lane();
  uint elements[ITEMS];
  if (remaining >= kTile) {
    [[unroll]] for (uint item = 0; item < ITEMS; ++item) elements[item] = x[first + item * kWidth];
  } else {
    [[unroll]] for (uint item = 0; item < ITEMS; ++item) elements[item] = first + item * kWidth < n ? x[first + item * kWidth] : 0;
  }

  uint kept = 0;
  [[unroll]] for (uint item = 0; item < ITEMS; ++item) kept += min(elements[item], 1u);

  uint next = warp_prefix(tile, reduce_add(kept));
  // NVIDIA's compiler would read lanemask_lt() from its slow register again for every item.
  const uvec4 below = kWidth <= 32 ? uvec4((1u << lane()) - 1, 0, 0, 0) : lanemask_lt();
  [[unroll]] for (uint item = 0; item < ITEMS; ++item) {
    const uvec4 keepers = ballot(elements[item] != 0);
    const uint place = next + popc(keepers & below);
    if (elements[item] != 0) y[place] = elements[item];
    next += popc(keepers);
  }
  if (remaining <= kTile && thread_index() == BLOCK - 1) count[result_at] = next;
}
