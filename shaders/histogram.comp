#version 450
// Counts bytes into 256 bins. With PLACES = 4, each byte of a word has bins of its own, which is
// what the radix sort starts from.
#if PLACES == 1
#extension GL_EXT_shader_8bit_storage : require
#define Element uint8_t
#else
#define Element uint
#endif
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
#include "lanes.glsl"
#include "library.glsl"

layout(binding = 0) readonly buffer X { uvec4 x[]; };
layout(binding = 0) readonly buffer XElements { Element x_elements[]; };
layout(binding = 1) buffer Y { uint y[]; };
layout(push_constant) uniform Args { uint n; LIBRARY_ARGS };
#include "library_count.glsl"
#include "sort_keys.glsl"

// Each bin has a counter in each of shared memory's 32 banks, and each lane keeps to a bank that no
// other lane is using. So no atomic waits for another, whatever the data.
shared uint counters[256 * 32];

// With four places, each owns 8 of the banks, and each 8 lanes start at a different byte.
void count_word(uint word) {
  word = RANGED == 1 ? ordered(word) >> first_bit & range_mask() : ordered(word);
  const uint turn = thread_index() & 24;
  if (PLACES == 4) word = word >> turn | word << (32 - turn) % 32;
  [[unroll]] for (uint k = 0; k < 4; ++k) {
    const uint bank = (thread_index() + (PLACES == 4 ? 8 * k : 0)) % 32;
    atomicAdd(counters[(word >> 8 * k & 255) * 32 + bank], 1);
  }
}

void count_quad(uvec4 quad) {
  count_word(quad.x);
  count_word(quad.y);
  count_word(quad.z);
  count_word(quad.w);
}

// The input is n elements of PLACES bytes: `quads` groups of 16 bytes, and then a tail.
void main() {
  const uint kPerQuad = 16 / PLACES, quads = n / kPerQuad;
  for (uint i = thread_index(); i < 256 * 32; i += BLOCK) counters[i] = 0;
  barrier();

  const uint kTile = BLOCK * ITEMS;
  uint start = gl_WorkGroupID.x * kTile;
  for (; start + kTile <= quads; start += gl_NumWorkGroups.x * kTile) {
    uvec4 loaded[ITEMS];
    [[unroll]] for (uint item = 0; item < ITEMS; ++item) loaded[item] = x[start + thread_index() + item * BLOCK];
    [[unroll]] for (uint item = 0; item < ITEMS; ++item) count_quad(loaded[item]);
  }
  for (uint i = start + thread_index(); i < quads; i += BLOCK) count_quad(x[i]);
  if (global_index() < n % kPerQuad) {
    const uint element = uint(x_elements[quads * kPerQuad + global_index()]);
    if (PLACES == 4) count_word(element);
    if (PLACES == 1) atomicAdd(counters[element * 32 + global_index() % 4 * 8], 1);
  }
  barrier();

  // Four lanes add up a bin, 8 counters each.
  for (uint i = thread_index(); i < 256 * 4; i += BLOCK) {
    uint sum = 0;
    [[unroll]] for (uint k = 0; k < 8; ++k) sum += counters[i * 8 + (k + i / 4) % 8];
    if (PLACES == 1) {
      sum += shfl_xor(sum, 1);
      sum += shfl_xor(sum, 2);
    }
    if (i % 4 < PLACES && sum != 0) atomicAdd(y[i % 4 * 256 + i / 4], sum);
  }
}
