#version 450
// What a launch costs when there is next to nothing to do.
#include "lanes.glsl"

layout(binding = 0) buffer Values { uint values[]; };

// One store, so that there is proof that it ran.
void empty() { values[0] = 1; }

// Each launch needs the one before it. Lanes trade values, so a lost or overlapped launch shows.
void link() {
  const uint value = values[thread_index()];
  values[thread_index()] = churn(value, shfl_xor(value, 1));
}

void main() { KERNEL(); }
