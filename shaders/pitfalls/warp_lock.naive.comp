#version 450
// 32 threads each multiply one number by their element. No atomic multiplies.
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) coherent buffer Product { uint product; };
layout(binding = 2) coherent buffer Lock { uint lock; };

void main() {
  uint spins = 0;
  while (atomicCompSwap(lock, 0, 1) != 0) {
    if (++spins == 50000) return;  // Better wrong than hung.
  }
  memoryBarrierBuffer();
  product = product * x[gl_LocalInvocationIndex];
  memoryBarrierBuffer();
  atomicExchange(lock, 0);
}
