// Set c[i] to a[i] + b[i], for n elements. The threads come in 3 blocks of 8.
__global__ void puzzle(const int* a, const int* b, int* c, unsigned n) {
  // BEGIN SOLUTION
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
  // END SOLUTION
}
