#version 450
// The products take whole tiles, so that their loops check no bounds. This makes them.
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
#include "lanes.glsl"

layout(binding = 0) readonly buffer Source { BITS source[]; };
layout(binding = 1) writeonly buffer Target { uvec4 target[]; };
layout(push_constant) uniform Args { uint chunks, lines, size_x, size_y, pitch_x, pitch_y; };

// Copies `source` into `lines` lines of `chunks` chunks of 16 bytes, with zeros beyond its `size`.
// Its elements lie `pitch` apart along a line and from line to line, so it can transpose too.
void main() {
  const uint kPerWord = 4 / IN_BYTES;
  const uint chunk = gl_GlobalInvocationID.x;
  const uint line = gl_GlobalInvocationID.y;
  if (chunk >= chunks || line >= lines) return;
  uvec4 words = uvec4(0);
  [[unroll]] for (uint e = 0; e < 4 * kPerWord; ++e) {
    const uint x = chunk * 4 * kPerWord + e;
    const uint bits = x < size_x && line < size_y ? uint(source[x * pitch_x + line * pitch_y]) : 0;
    words[e / kPerWord] |= bits << e % kPerWord * 8 * IN_BYTES;
  }
  target[line * chunks + chunk] = words;
}
