// Set y[i] to x[i] minus the next lane's element. The last lane of a warp takes the first's.
__global__ void puzzle(const int* x, int* y) {
  const unsigned width = 32;
  const unsigned lane = threadIdx.x % width;
  const unsigned i = threadIdx.x;
  // BEGIN SOLUTION
  const int own = x[i];
  y[i] = own - __shfl_sync(0xffffffff, own, (lane + 1) % width);
  // END SOLUTION
}
