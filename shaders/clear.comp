#version 450
// Zeroes a buffer. An algorithm that needs this pays for it inside its time.
#include "lanes.glsl"

layout(binding = 0) writeonly buffer Words { uint words[]; };
layout(push_constant) uniform Args { uint n; };

void main() {
  for (uint i = gl_GlobalInvocationID.x; i < n; i += gl_NumWorkGroups.x * gl_WorkGroupSize.x) words[i] = 0;
}
