// The order of blocks: there is none
//
// A GPU has many cores, and starts a block whenever one has room. Here each block takes a ticket as
// it starts. atomicAdd reads the counter and adds to it in one step that no other thread can come
// between, so each ticket is given out once. Who gets which is not promised. The simulator starts
// blocks in order unless it is given a seed: try --seed 2, and --seed 3.
#include <cstdio>
#include <cstdlib>
#include <vector>

// Every CUDA call returns an error code, and nothing else will tell you that it failed.
void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
  exit(1);
}

__global__ void take_ticket(unsigned* next, unsigned* order) {
  if (threadIdx.x == 0) order[atomicAdd(next, 1)] = blockIdx.x;
}

int main() {
  const unsigned blocks = 16;
  unsigned *next = nullptr, *order = nullptr;
  check(cudaMalloc(&next, sizeof(unsigned)));
  check(cudaMalloc(&order, blocks * sizeof(unsigned)));
  check(cudaMemset(next, 0, sizeof(unsigned)));

  take_ticket<<<blocks, 32>>>(next, order);
  check(cudaGetLastError());
  std::vector<unsigned> seen(blocks);
  check(cudaMemcpy(seen.data(), order, blocks * sizeof(unsigned), cudaMemcpyDeviceToHost));

  unsigned came = 0;  // a bit for each block
  printf("the blocks came in this order:");
  for (const unsigned block : seen) {
    printf(" %u", block);
    came |= 1u << block;
  }
  const bool is_right = came == (1u << blocks) - 1;
  puts(is_right ? "\nright" : "\nWRONG");

  check(cudaFree(next));
  check(cudaFree(order));
  return is_right ? 0 : 1;
}
