#version 450
// The square root of a positive, normal number.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };

// Digit by digit, to one bit more than a float holds. No root is a tie.
float square_root(float value) {
  int power;
  uint digits = uint(ldexp(frexp(value, power), 32));
  digits >>= power & 1;
  uint root = 0, rest = 0;
  for (int bit = 0; bit < 25; ++bit) {
    rest = 4 * rest + (digits >> 30);
    digits <<= 2;
    const uint digit = uint(rest > 4 * root);
    rest -= digit * (4 * root + 1);
    root = 2 * root + digit;
  }
  return ldexp(float((root + 1) / 2), ((power + 1) >> 1) - 24);
}

void main() {
  const uint i = gl_GlobalInvocationID.x;
  y[i] = square_root(x[i]);
}
