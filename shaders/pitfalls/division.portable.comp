#version 450
// a / b, of positive numbers whose quotient is normal.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };

// Long division, to one bit more than a float holds. No quotient is a tie.
float divide(float top, float bottom) {
  int top_power, bottom_power;
  uint rest = uint(ldexp(frexp(top, top_power), 24));
  const uint divisor = uint(ldexp(frexp(bottom, bottom_power), 24));
  uint quotient = 0;
  int power = top_power - bottom_power + 2;
  for (int bit = 0; bit < 26 && quotient < 1 << 24; ++bit, --power) {
    const uint digit = uint(rest >= divisor);
    quotient = 2 * quotient + digit;
    rest = 2 * (rest - digit * divisor);
  }
  return ldexp(float((quotient + 1) / 2), power);
}

void main() {
  const uint i = gl_GlobalInvocationID.x;
  y[i] = divide(a[i], b[i]);
}
