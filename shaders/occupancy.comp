#version 450
// Counts how many blocks are resident at once. Each checks in, works for a while and checks out.
// No block waits for another. LIVE sets its need for registers, and SHARED_WORDS for shared memory.
#define T uint
#include "block_sum.glsl"

layout(binding = 0) readonly buffer Seeds { uint seeds[]; };
layout(binding = 1) writeonly buffer Sums { uint sums[]; };
layout(binding = 2) buffer Residency { uint now, peak; } residency;
layout(push_constant) uniform Args { uint rounds; };

shared uint ballast[SHARED_WORDS];

void main() {
  if (thread_index() == 0) atomicMax(residency.peak, atomicAdd(residency.now, 1) + 1);
  barrier();

  const uint seed = seeds[global_index() % SEEDS];
  uint values[LIVE];
  [[unroll]] for (uint k = 0; k < LIVE; ++k) values[k] = seed + k;
  [[dont_unroll]] for (uint round = 0; round < rounds; ++round) {
    [[unroll]] for (uint k = 0; k < LIVE; ++k) values[k] = churn(values[k], values[(k + 1) % LIVE]);
  }
  uint sum = 0;
  [[unroll]] for (uint k = 0; k < LIVE; ++k) sum += values[k];

  // Slots that the compiler cannot predict keep all of the shared memory allocated.
  ballast[(thread_index() + rounds) % SHARED_WORDS] = sum;
  barrier();
  sum = block_sum(ballast[((thread_index() ^ 1) + rounds) % SHARED_WORDS]);
  if (thread_index() == 0) {
    sums[gl_WorkGroupID.x] = sum;
    atomicAdd(residency.now, -1);
  }
}
