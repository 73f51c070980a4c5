#version 450
// Set each y[i] to -x[i], for n elements. There are fewer threads than that.

layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer X { int x[]; };
layout(binding = 1) buffer Y { int y[]; };
layout(push_constant) uniform Args { uint n; };

void main() {
  const uint first = gl_GlobalInvocationID.x;
  // BEGIN SOLUTION
  const uint threads = gl_NumWorkGroups.x * gl_WorkGroupSize.x;
  for (uint i = first; i < n; i += threads) y[i] = -x[i];
  // END SOLUTION
}
