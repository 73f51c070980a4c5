#version 450
// Halves a positive number, which may be tiny.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };

// On the bits, which nothing flushes. Below 2^-125 they count in equal steps.
uint halve(uint bits) {
  if (bits >= 2u << 23) return bits - (1u << 23);
  return bits / 2 + uint(bits % 4 == 3);  // A tie goes to the even neighbour.
}

void main() {
  const uint i = gl_GlobalInvocationID.x;
  y[i] = halve(x[i]);
}
