#version 450
// Each thread keeps LIVE values and updates them all in each round. They stay in registers until
// there are too many, or until they are indexed by a number that the compiler does not know.
#include "lanes.glsl"

layout(binding = 0) readonly buffer Seeds { uint seeds[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
layout(push_constant) uniform Args { uint n, rounds, rotation; };

// A real call needs a calling convention. GLSL cannot ask for one, so CALL changes nothing here.
uint update(uint value, uint neighbour) { return churn(value, neighbour); }

// `rotation` moves each value to another slot, and changes no result.
uint slot(uint k) { return INDEXED != 0 ? (k + rotation) % LIVE : k; }

void main() {
  const uint i = global_index();
  const uint seed = seeds[i % SEEDS];
  uint values[LIVE];
  [[unroll]] for (uint k = 0; k < LIVE; ++k) values[slot(k)] = seed + k;

  [[dont_unroll]] for (uint round = 0; round < rounds; ++round) {
    const uint from_partner = shfl_xor(values[slot(0)], 1);
    [[unroll]] for (uint k = 0; k < LIVE - 1; ++k) values[slot(k)] = update(values[slot(k)], values[slot(k + 1)]);
    values[slot(LIVE - 1)] = update(values[slot(LIVE - 1)], from_partner);
  }

  uint sum = 0;
  [[unroll]] for (uint k = 0; k < LIVE; ++k) sum += values[slot(k)];
  if (i < n) y[i] = sum;
}
