#version 450
// One warp's sum, which writes down every lane's value after each step.
#include "lanes.glsl"

layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Rows { uint rows[]; };

void main() {
  uint value = x[lane()];
  uint row = 0;
  rows[lane()] = value;
  for (uint offset = kWidth / 2; offset > 0; offset /= 2) {
    value += shfl_down(value, offset);
    rows[++row * kWidth + lane()] = value;
  }
}
