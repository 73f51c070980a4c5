#version 450
// Each block takes the next ticket. Nothing promises an order, so the tickets are a permutation.
#include "lanes.glsl"

layout(binding = 0) buffer Next { uint next; };
layout(binding = 1) writeonly buffer Tickets { uint tickets[]; };
layout(push_constant) uniform Args { uint blocks; };

// The first lane takes the ticket and the last lane records it: a shuffle carries it across.
void main() {
  if (gl_WorkGroupID.x >= blocks || warp() != 0) return;
  const uint ticket = shfl(lane() == 0 ? atomicAdd(next, 1) : 0, 0);
  if (lane() == kWidth - 1) tickets[gl_WorkGroupID.x] = ticket;
}
