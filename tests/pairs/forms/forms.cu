__device__ unsigned thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void typed(const unsigned* x, unsigned* y, unsigned n, int shift, float gain) {
  if (thread() < n) y[thread()] = unsigned(gain * x[thread()]) + shift + warpSize;
}

__global__ void pointers(const unsigned* mask, const unsigned* low, const unsigned* high,
                         unsigned* y, unsigned n) {
  if (thread() < n) y[thread()] = mask != nullptr ? 0 : low[thread()] + high[thread()];
}

__global__ void addresses(const unsigned* x, unsigned* y, unsigned n) {
  if (thread() < n) y[thread()] = 2 * x[thread()];
}

struct Shape {
  unsigned n;
  unsigned* y;
  float weights[2];
  float matrix[4];
};

struct Bias {
  float first;
  float3 rest;
};

__global__ void structs(Shape shape, const unsigned* x, Bias bias) {
  if (thread() >= shape.n) return;
  shape.y[thread()] = x[thread()] * shape.weights[1] + shape.matrix[2] + bias.first * bias.rest.z;
}

__global__ void step(const unsigned* from, unsigned* to, unsigned n, unsigned digit) {
  if (thread() < n) to[thread()] = 10 * from[(thread() + 1) % n] + digit;
}

__global__ void keep_odd(const unsigned* x, unsigned* kept, unsigned* count, unsigned* lanes,
                         unsigned* marks, const float* odd, float* copied, unsigned n) {
  if (thread() >= n) return;
  if (x[thread()] % 2 == 1) kept[atomicAdd(count, 1)] = x[thread()];
  if (thread() % 3 == 0) marks[thread()] = clock();
  lanes[thread()] = threadIdx.x % warpSize;
  copied[thread()] = odd[thread()];
}
