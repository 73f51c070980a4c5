// Add to total[0] the number of positive elements among the first n.
__global__ void puzzle(const int* x, int* total, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  // BEGIN SOLUTION
  if (i < n && x[i] > 0) atomicAdd(&total[0], 1);
  // END SOLUTION
}
