#version 450
// Each of 32 threads sums along its own row of a table in shared memory. That has 32 banks of one
// word, and lanes that want different words of one bank take turns.
#include "lanes.glsl"

layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
layout(push_constant) uniform Args { uint n, pitch, rounds; };

shared uint table[WORDS];

void main() {
  for (uint i = thread_index(); i < WORDS; i += gl_WorkGroupSize.x) table[i] = x[i];
  barrier();

  const uint row = thread_index() % 32 * pitch;
  uint sum = 0;
  for (uint round = 0; round < rounds; ++round) {
    [[unroll]] for (uint k = 0; k < 16; ++k) sum += table[row + round % 64 + 33 * k];
  }
  if (global_index() < n) y[global_index()] = sum;
}
