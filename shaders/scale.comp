#version 450
// Doubles an n x n matrix. The grid is rounded up to whole blocks, so a guard keeps the excess
// threads out of memory, and a ballot counts them.
#include "block_count.glsl"

layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };
layout(binding = 2) writeonly buffer Grid { uint grid[]; };
layout(binding = 3) writeonly buffer Excess { uint excess[]; };
layout(push_constant) uniform Args { uint n; };

void main() {
  const uint column = gl_GlobalInvocationID.x;
  const uint row = gl_GlobalInvocationID.y;
  const bool inside = row < n && column < n;
  if (inside) y[row * n + column] = 2.0 * x[row * n + column];

  const uint count = block_count(!inside);
  if (gl_LocalInvocationIndex == 0) excess[gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x] = count;
  if (row == 0 && column == 0) {
    grid[0] = gl_NumWorkGroups.x;
    grid[1] = gl_NumWorkGroups.y;
  }
}
