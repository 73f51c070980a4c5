namespace maths {

template <class T, unsigned kScale>
__global__ void affine(const T* x, T* y, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = kScale * x[i] + 1;
}

template __global__ void affine<unsigned, 3>(const unsigned*, unsigned*, unsigned);

}  // namespace maths

// CUDA has a built-in function of this name too.
__global__ void ballot(unsigned n, unsigned* y, const unsigned* x) {
  for (unsigned i = threadIdx.y * blockDim.x + threadIdx.x; i < n; i += blockDim.x * blockDim.y) {
    y[i] = 3 * x[i] + 1;
  }
}
