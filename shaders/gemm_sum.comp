#version 450
// Adds up the PARTS of a product whose k was split, and cuts whole tiles down to its true size. The
// order of the additions is fixed, so a result repeats, which one made with atomics would not.
#include "lanes.glsl"
#include "unrolled.glsl"

layout(binding = 0) readonly buffer Source { RUN_TYPE source[]; };
layout(binding = 1) writeonly buffer Target { RUN_TYPE target[]; };
layout(push_constant) uniform Args { uint size_x, size_y, pitch, lines; };

// Sums the first `size_x` runs of each of `size_y` lines. Lines lie `pitch` apart, and parts `lines`.
void main() {
  const uint x = gl_GlobalInvocationID.x;
  const uint y = gl_GlobalInvocationID.y;
  if (x >= size_x || y >= size_y) return;
  RUN_TYPE parts[PARTS];
  FOR(part, PARTS) parts[part] = source[(part * lines + y) * pitch + x];
  precise RUN_TYPE total = parts[0];
  FOR(part, PARTS - 1) total += parts[part + 1];
  target[y * size_x + x] = total;
}
