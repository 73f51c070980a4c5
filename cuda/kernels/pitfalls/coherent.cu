// Each block squares an element. The last one to finish adds up the squares.
__global__ void sum_squares(const unsigned* x, volatile unsigned* parts, unsigned* done,
                            unsigned* total) {
  const unsigned block = blockIdx.x;
  parts[block] = x[block] * x[block];
  __threadfence();
  if (atomicAdd(done, 1) != gridDim.x - 1) return;

  __threadfence();
  unsigned sum = 0;
  for (unsigned b = 0; b < gridDim.x; ++b) sum += parts[b];
  *total = sum;
}
