#version 450
// 255 - p for each colour of each pixel, in place, with a thread for each pixel. Alpha is kept.
#extension GL_EXT_shader_8bit_storage : require
#include "block_count.glsl"

layout(binding = 0) buffer Image { uint8_t image[]; };
layout(binding = 1) writeonly buffer Grid { uint grid[]; };
layout(binding = 2) writeonly buffer Bright { uint bright[]; };
layout(push_constant) uniform Args { uint width, height; };

const uint kColours = CHANNELS < 3 ? 1 : 3;

// Returns whether the pixel is now bright. The grid is rounded up, so some threads have no pixel.
bool invert_pixel() {
  const uint x = gl_GlobalInvocationID.x;
  const uint y = gl_GlobalInvocationID.y;
  if (x == 0 && y == 0) {
    grid[0] = gl_NumWorkGroups.x;
    grid[1] = gl_NumWorkGroups.y;
  }
  if (x >= width || y >= height) return false;

  uint sum = 0;
  for (uint colour = 0; colour < kColours; ++colour) {
    const uint i = (y * width + x) * CHANNELS + colour;
    const uint inverted = 255 - uint(image[i]);
    image[i] = uint8_t(inverted);
    sum += inverted;
  }
  return sum >= 128 * kColours;
}

void plain() { invert_pixel(); }

// Also counts each block's bright pixels, by ballot.
void counting() {
  const uint count = block_count(invert_pixel());
  if (gl_LocalInvocationIndex == 0) bright[gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x] = count;
}

void main() { KERNEL(); }
