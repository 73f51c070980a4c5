// Each block of 32 threads reverses its elements through shared memory.
__global__ void reverse(const unsigned* x, unsigned* y) {
  __shared__ unsigned tile[32];
  const unsigned i = blockIdx.x * 32 + threadIdx.x;
  tile[threadIdx.x] = x[i];
  __syncwarp();
  y[i] = tile[31 - threadIdx.x];
}
