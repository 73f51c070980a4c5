#version 450
// The remainder after division by 4, with the sign of x.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer X { int x[]; };
layout(binding = 1) writeonly buffer Y { int y[]; };

void main() {
  const uint i = gl_GlobalInvocationID.x;
  y[i] = sign(x[i]) * int(uint(abs(x[i])) % 4);
}
