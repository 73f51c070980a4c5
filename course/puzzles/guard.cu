// Set y[i] to the square of x[i]. There are 8 threads, but only n elements.
__global__ void puzzle(const int* x, int* y, unsigned n) {
  const unsigned i = threadIdx.x;
  // BEGIN SOLUTION
  if (i < n) y[i] = x[i] * x[i];
  // END SOLUTION
}
