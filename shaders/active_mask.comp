#version 450
// Which lanes of its warp are running beside each thread.
#include "lanes.glsl"

layout(binding = 0) writeonly buffer Masks { uint masks[]; };

// A ballot has four words, enough for 128 lanes.
void store_mask(uvec4 mask) {
  const uint words = (kWidth + 31) / 32;
  for (uint word = 0; word < words; ++word) masks[thread_index() * words + word] = mask[word];
}

// The lanes of the last warp that the block does not fill are never active.
void straight() { store_mask(subgroupBallot(true)); }

// In a branch, only lanes that took it can be active. Neither API promises that all of them are.
void branched() {
  if (lane() % 3 == 0) {
    store_mask(subgroupBallot(true));
  } else {
    store_mask(uvec4(0));
  }
}

void main() { KERNEL(); }
