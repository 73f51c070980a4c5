// The kernels that timing itself needs.

__global__ void nothing(const uint4* source, uint4* target) {}

__global__ void copy(const uint4* source, uint4* target) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  target[i] = source[i];
}

// Fills the cache with clean lines. The store never happens, but keeps the load alive.
__global__ void flush(const uint4* source, uint4* target) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const uint4 quad = source[i];
  if ((quad.x | quad.y | quad.z | quad.w) == 0) target[i].x = 1;
}
