#version 450
// The nearest integer, with halves away from zero.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { int y[]; };

void main() {
  const uint i = gl_GlobalInvocationID.x;
  // Adding 0.5 instead would take 0.49999997 to 1.
  const float whole = trunc(x[i]);
  y[i] = int(abs(x[i] - whole) >= 0.5 ? whole + sign(x[i]) : whole);
}
