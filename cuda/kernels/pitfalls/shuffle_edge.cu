// The least element so far, in each block of 128.
__global__ void running_min(const unsigned* x, unsigned* y) {
  __shared__ unsigned warp_min[4];
  const unsigned lane = threadIdx.x % warpSize;
  const unsigned warp = threadIdx.x / warpSize;
  const unsigned i = blockIdx.x * 128 + warp * warpSize + lane;
  unsigned least = x[i];
  for (unsigned offset = 1; offset < warpSize; offset *= 2) {
    const unsigned below = __shfl_up_sync(~0u, least, offset);
    least = min(least, below);
  }
  if (lane == warpSize - 1) warp_min[warp] = least;
  __syncthreads();
  for (unsigned w = 0; w < warp; ++w) least = min(least, warp_min[w]);
  y[i] = least;
}
