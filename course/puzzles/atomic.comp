#version 450
// Add to total[0] the number of positive elements among the first n.

layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer X { int x[]; };
layout(binding = 1) buffer Total { int total[]; };
layout(push_constant) uniform Args { uint n; };

void main() {
  const uint i = gl_GlobalInvocationID.x;
  // BEGIN SOLUTION
  if (i < n && x[i] > 0) atomicAdd(total[0], 1);
  // END SOLUTION
}
