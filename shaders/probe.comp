#version 450
// Asks the device what it does, instead of believing what it says. Each runs as one block.
#include "lanes.glsl"

layout(binding = 0) writeonly buffer Seen { uint seen[]; };
layout(push_constant) uniform Args { uint iterations; };

void count_lanes() { seen[gl_LocalInvocationIndex] = subgroupBallotBitCount(subgroupBallot(true)); }

void report_lane() { seen[gl_LocalInvocationIndex] = gl_SubgroupInvocationID; }

// Atomics, so that the loop cannot be folded into one addition.
shared uint count;
void count_iterations() {
  atomicExchange(count, 0);
  for (uint i = 0; i < iterations; ++i) atomicAdd(count, 1);
  seen[0] = atomicAdd(count, 0);
}

void main() { KERNEL(); }
