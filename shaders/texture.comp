#version 450
// Draws a picture at another size, blending the four texels round each sample.
#include "lanes.glsl"

layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) writeonly buffer Enlarged { vec4 enlarged[]; };
layout(push_constant) uniform Args { uint side, texels; float step; };

// The centre of the thread's pixel, in coordinates that run from 0 to 1 across the picture.
vec2 centre_of(uint x, uint y) { return (vec2(x, y) + 0.5) * step; }

// The texture unit blends, with weights of 8 bits.
void hardware() {
  const uint x = gl_GlobalInvocationID.x;
  const uint y = gl_GlobalInvocationID.y;
  if (x >= side || y >= side) return;

  enlarged[y * side + x] = textureLod(picture, centre_of(x, y), 0);
}

// Four samples of the nearest texel, blended in floats.
void by_hand() {
  const uint x = gl_GlobalInvocationID.x;
  const uint y = gl_GlobalInvocationID.y;
  if (x >= side || y >= side) return;

  const vec2 centre = centre_of(x, y);
  const float u = centre.x * texels - 0.5;
  const float v = centre.y * texels - 0.5;
  const float left = (floor(u) + 0.5) / texels, right = (floor(u) + 1.5) / texels;
  const float top = (floor(v) + 0.5) / texels, bottom = (floor(v) + 1.5) / texels;
  const vec4 upper =
      mix(textureLod(picture, vec2(left, top), 0), textureLod(picture, vec2(right, top), 0), u - floor(u));
  const vec4 lower =
      mix(textureLod(picture, vec2(left, bottom), 0), textureLod(picture, vec2(right, bottom), 0), u - floor(u));
  enlarged[y * side + x] = mix(upper, lower, v - floor(v));
}

void main() { KERNEL(); }
