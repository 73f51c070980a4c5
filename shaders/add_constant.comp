#version 450
// y = x + constant. A block of one thread still occupies a whole warp.
#include "lanes.glsl"

layout(binding = 0) readonly buffer X { int x[]; };
layout(binding = 1) readonly buffer Constant { int constant[]; };
layout(binding = 2) writeonly buffer Y { int y[]; };
layout(binding = 3) writeonly buffer Lanes { uint lanes[]; };
layout(push_constant) uniform Args { uint n; };

void report_lanes() {
  if (gl_WorkGroupID.x != 0) return;
  const uint active_lanes = popc(ballot(true));
  if (gl_LocalInvocationID.x == 0) lanes[0] = active_lanes;
}

void add() {
  report_lanes();
  const uint i = gl_GlobalInvocationID.x;
  if (i < n) y[i] = x[i] + constant[0];
}

// One lane loads the constant, and hands it to the rest of its warp.
void add_broadcast() {
  report_lanes();
  const uint i = gl_GlobalInvocationID.x;
  const int value = i < n ? x[i] : 0;
  const int addend = shfl(lane() == 0 ? constant[0] : 0, 0);
  if (i < n) y[i] = value + addend;
}

void main() { KERNEL(); }
