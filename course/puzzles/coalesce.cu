// Set each y[i] to x[i] + 1, for 256 elements, with one warp of 32 threads.
__global__ void puzzle(const int* x, int* y) {
  const unsigned t = threadIdx.x;
  // BEGIN SOLUTION
  for (unsigned i = t; i < 256; i += 32) y[i] = x[i] + 1;
  // END SOLUTION
}
