// Set each y[i] to three times x[i]. There are 8 elements, and 8 threads.
__global__ void puzzle(const int* x, int* y) {
  const unsigned i = threadIdx.x;
  // BEGIN SOLUTION
  y[i] = 3 * x[i];
  // END SOLUTION
}
