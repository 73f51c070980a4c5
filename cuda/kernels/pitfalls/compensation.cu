// What rounding loses from a + b, where a is the larger: the step that a compensated sum repeats.
__global__ void rounding_error(const float* a, const float* b, float* y) {
  const unsigned i = blockIdx.x * 128 + threadIdx.x;
  const float sum = a[i] + b[i];
  const float lost = b[i] - (sum - a[i]);
  y[i] = lost;
}
