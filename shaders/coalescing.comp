#version 450
// Copies in different patterns. Memory moves 32-byte sectors, so a warp pays for every sector that
// any of its lanes touches.
#include "lanes.glsl"

layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 0) readonly buffer XQuads { uvec4 x_quads[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
layout(binding = 1) writeonly buffer YQuads { uvec4 y_quads[]; };
layout(push_constant) uniform Args { uint n, stride, offset; };

void gather() {
  const uint i = global_index();
  if (i < n) y[i] = x[i * stride + offset];
}

// Neighbouring lanes walk down a column of a matrix whose side is `stride`.
void by_columns() {
  const uint i = global_index();
  if (i >= n) return;
  const uint at = i % stride * stride + i / stride;
  y[at] = x[at];
}

// Sixteen bytes a lane: a quarter of the instructions, and four times the bytes in flight.
void by_quads() {
  const uint i = global_index();
  if (i < n / 4) y_quads[i] = x_quads[i];
  if (i < n % 4) y[n / 4 * 4 + i] = x[n / 4 * 4 + i];
}

void main() { KERNEL(); }
