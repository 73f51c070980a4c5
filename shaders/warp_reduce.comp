#version 450
// Each warp sums its elements into lane 0. The sum is repeated `rounds` times, with the round added
// to each element, so that the time is that of the sums and not of the loads.
#include "lanes.glsl"

layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Sums { float sums[]; };
layout(push_constant) uniform Args { uint n, rounds; };

// A lane that reads past the warp's edge gets an undefined value, and never feeds lane 0.
float shuffle_down(float value) {
  [[unroll]] for (uint offset = kWidth / 2; offset > 0; offset /= 2) {
    value += subgroupShuffleDown(value, offset);
  }
  return value;
}

// The order of its additions is the driver's choice.
float builtin(float value) { return subgroupAdd(value); }

// The same steps through shared memory.
shared float slots[BLOCK];
float shared_memory(float value) {
  [[unroll]] for (uint offset = kWidth / 2; offset > 0; offset /= 2) {
    slots[thread_index()] = value;
    subgroupBarrier();
    if (lane() < offset) value += slots[thread_index() + offset];
    subgroupBarrier();
  }
  return value;
}

void main() {
  const uint i = global_index();
  const float value = i < n ? x[i] : 0.0;
  float total = 0.0;
  for (uint round = 0; round < rounds; ++round) total += METHOD(value + float(round));
  if (lane() == 0 && i < n) sums[i / kWidth] = total;
}
