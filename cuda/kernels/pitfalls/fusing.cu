// A difference of squares, with each square rounded, so that it is 0 where a equals b.
__global__ void square_gap(const float* a, const float* b, float* y) {
  const unsigned i = blockIdx.x * 128 + threadIdx.x;
  const float gap = __fmul_rn(a[i], a[i]) - __fmul_rn(b[i], b[i]);
  y[i] = gap;
}
