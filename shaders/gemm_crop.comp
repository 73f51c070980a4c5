#version 450
// Cuts a product of whole tiles down to its true size.
#include "lanes.glsl"

layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) writeonly buffer Target { uint target[]; };
layout(push_constant) uniform Args { uint size_x, size_y, pitch; };

// Copies the first `size_x` words of each of `size_y` lines, which lie `pitch` apart.
void main() {
  const uint x = gl_GlobalInvocationID.x;
  const uint y = gl_GlobalInvocationID.y;
  if (x < size_x && y < size_y) target[y * size_x + x] = source[y * pitch + x];
}
