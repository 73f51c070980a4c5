#version 450
// c = a + b. One instruction runs over all the lanes of a warp, each with registers of its own.
#include "lanes.glsl"

layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
layout(push_constant) uniform Args { uint n; };

// Every thread runs this. It finds its element from its block's number and its own number in that
// block. The last block may reach past the end.
void plain() {
  const uint i = gl_WorkGroupID.x * gl_WorkGroupSize.x + gl_LocalInvocationID.x;
  if (i < n) c[i] = a[i] + b[i];
}

// Of each two lanes, one loads both of their a's and the other both b's. A shuffle then trades the
// value that each does not need. No lane may leave early, because its partner reads from it.
void shuffle() {
  const uint i = global_index();
  const uint partner = i ^ 1;
  const bool loads_a = lane() % 2 == 0;
  const float own = i < n ? (loads_a ? a[i] : b[i]) : 0.0;
  const float theirs = partner < n ? (loads_a ? a[partner] : b[partner]) : 0.0;
  const float received = shfl_xor(theirs, 1);
  if (i < n) c[i] = own + received;
}

void main() { KERNEL(); }
