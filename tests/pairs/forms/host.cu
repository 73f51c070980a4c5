#include <cstdio>
#include <vector>

template <int kScale>
static __global__ void affine(const unsigned* x, unsigned* y, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = kScale * x[i] + OFFSET;
}

int main() {
  const std::vector<unsigned> none;
  affine<2><<<1, 64>>>(nullptr, nullptr, none.size());
  std::puts("launched");
}
