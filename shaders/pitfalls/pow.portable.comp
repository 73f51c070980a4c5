#version 450
// A small whole number to the power k, rounded so that its last bits do not matter.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };
layout(push_constant) uniform Args { uint k; };

void main() {
  const uint i = gl_GlobalInvocationID.x;
  float power = 1.0;
  for (uint factor = 0; factor < k; ++factor) power *= x[i];
  y[i] = power;
}
