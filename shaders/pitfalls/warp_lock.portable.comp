#version 450
// 32 threads each multiply one number by their element. No atomic multiplies.
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) coherent buffer Product { uint product; };
layout(binding = 2) coherent buffer Lock { uint lock; };  // The kernel needs it, and this does not.

// Nobody waits. A try fails only if another thread's has succeeded, so 32 are enough.
void main() {
  uint seen = 1;
  for (uint tries = 0; tries < 32; ++tries) {
    const uint guess = seen;
    seen = atomicCompSwap(product, guess, guess * x[gl_LocalInvocationIndex]);
    if (seen == guess) return;
  }
}
