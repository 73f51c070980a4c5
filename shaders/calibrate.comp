#version 450
// The kernels that timing itself needs.
#include "lanes.glsl"

layout(binding = 0) readonly buffer Source { uvec4 source[]; };
layout(binding = 1) writeonly buffer Target { uvec4 target[]; };

void nothing() {}

void copy() {
  const uint i = gl_GlobalInvocationID.x;
  target[i] = source[i];
}

// Fills the cache with clean lines. The store never happens, but keeps the load alive.
void flush() {
  const uint i = gl_GlobalInvocationID.x;
  const uvec4 quad = source[i];
  if ((quad.x | quad.y | quad.z | quad.w) == 0) target[i].x = 1;
}

void main() { KERNEL(); }
