// Zeroes a buffer. An algorithm that needs this pays for it inside its time.

__global__ void clear(unsigned* words, unsigned n) {
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    words[i] = 0;
}
