// Scale a matrix: the guard, and printf
//
// A matrix of 3 by 7 is covered by two blocks of 4 by 4, so 11 of the 32 threads have no element.
// The `if` that stops them is called a guard. A kernel can call printf, and its lines appear when
// the host next waits for the GPU, in no promised order. Take the guard out, and run it again.
#include <cstdio>
#include <cstdlib>
#include <vector>

// Every CUDA call returns an error code, and nothing else will tell you that it failed.
void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
  exit(1);
}

__global__ void scale(float* matrix, float factor, unsigned rows, unsigned columns) {
  const unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= rows || column >= columns) {
    printf("block %u, thread (%u, %u) is outside\n", blockIdx.x, threadIdx.x, threadIdx.y);
    return;
  }
  matrix[row * columns + column] *= factor;
}

int main(int argc, char** argv) {
  srand(argc > 1 ? atoi(argv[1]) : 1);
  const unsigned rows = 3, columns = 7;
  const float factor = 2.5f;
  const size_t bytes = rows * columns * sizeof(float);
  std::vector<float> before(rows * columns), after(rows * columns);
  for (float& value : before) value = float(rand() % 10);

  float* matrix = nullptr;
  check(cudaMalloc(&matrix, bytes));
  check(cudaMemcpy(matrix, before.data(), bytes, cudaMemcpyHostToDevice));

  const dim3 block(4, 4);
  const dim3 grid((columns + block.x - 1) / block.x, (rows + block.y - 1) / block.y);
  scale<<<grid, block>>>(matrix, factor, rows, columns);
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
  check(cudaMemcpy(after.data(), matrix, bytes, cudaMemcpyDeviceToHost));

  bool is_right = true;
  for (unsigned i = 0; i < after.size(); ++i) {
    printf("%5.1f%s", after[i], i % columns == columns - 1 ? "\n" : " ");
    if (after[i] != before[i] * factor) is_right = false;
  }
  puts(is_right ? "right" : "WRONG");

  check(cudaFree(matrix));
  return is_right ? 0 : 1;
}
