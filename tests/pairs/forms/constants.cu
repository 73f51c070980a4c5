__constant__ unsigned scale;

namespace tables {
__constant__ unsigned offsets[3] = {0, 0, 100};  // The buffer covers only the first two.
}

__global__ void weigh(const unsigned* x, unsigned* y, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = scale * x[i] + tables::offsets[i % 3];
}
