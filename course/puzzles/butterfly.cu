// Set y[i] to the largest element of its warp.
__global__ void puzzle(const int* x, int* y) {
  const unsigned width = 32;
  const unsigned lane = threadIdx.x % width;
  const unsigned i = threadIdx.x;
  // BEGIN SOLUTION
  int largest = x[i];
  for (unsigned offset = 1; offset < width; offset *= 2)
    largest = max(largest, __shfl_xor_sync(0xffffffff, largest, offset));
  y[i] = largest;
  // END SOLUTION
}
