// A small whole number to the power k, rounded so that its last bits do not matter.
__global__ void raise_to(const float* x, float* y, unsigned k) {
  const unsigned i = blockIdx.x * 128 + threadIdx.x;
  y[i] = rintf(powf(x[i], float(k)));
}
