// Set y[i] to the number of positive elements in the lanes below this one.
__global__ void puzzle(const int* x, int* y) {
  const unsigned width = 32;
  const unsigned lane = threadIdx.x % width;
  const unsigned i = threadIdx.x;
  // BEGIN SOLUTION
  const unsigned votes = __ballot_sync(0xffffffff, x[i] > 0);
  y[i] = __popc(votes & ((1u << lane) - 1));
  // END SOLUTION
}
