// 32 threads each multiply one number by their element. No atomic multiplies.
__global__ void multiply(const unsigned* x, volatile unsigned* product, unsigned* lock) {
  unsigned spins = 0;
  while (atomicCAS(lock, 0, 1) != 0) {
    if (++spins == 50000) return;  // Better wrong than hung.
  }
  __threadfence();
  *product = *product * x[threadIdx.x];
  __threadfence();
  atomicExch(lock, 0);
}
