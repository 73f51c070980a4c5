// What the single-pass primitives share. Its twin is shaders/include/tiles.glsl.
#pragma once

#include "lanes.cuh"

// For __launch_bounds__: the blocks that fit an SM if each thread keeps to that many registers.
__device__ constexpr unsigned blocks_with(unsigned threads, unsigned registers) {
  const unsigned blocks = 65536 / (threads * (registers < 64 ? 64 : registers));
  return blocks > 0 ? blocks : 1;
}

// With TICKET, tiles are handed out in the order that blocks start, so no tile waits for one that
// has not begun. Without it, that rests on the GPU starting blocks in order. Either is right,
// because no wait is unbounded. The grid is 2D where one row is too short.
__device__ inline unsigned claim_tile(unsigned* ticket) {
#if TICKET
  __shared__ unsigned claimed;
  if (thread_index() == 0) claimed = atomicAdd(ticket, 1);
  __syncthreads();
  return claimed;
#else
  return blockIdx.y * gridDim.x + blockIdx.x;
#endif
}

// For tests: every `silent`-th tile publishes nothing, as if it had been descheduled.
__device__ inline bool is_silent(unsigned tile, unsigned silent) {
  return silent != 0 && tile % silent == 0;
}

__device__ inline unsigned reduce_add(unsigned value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(kAllLanes, value);
#else
  return __shfl_sync(kAllLanes, inclusive_scan(value), kWidth - 1);
#endif
}

// A status holds its flag and its value in one word, so relaxed accesses need no fence.
__device__ inline unsigned load_status(const unsigned* status) {
  unsigned word;
  asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(word) : "l"(status));
  return word;
}

__device__ inline unsigned long long load_status(const unsigned long long* status) {
  unsigned long long word;
  asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(word) : "l"(status));
  return word;
}

__device__ inline void store_status(unsigned* status, unsigned word) {
  asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" ::"l"(status), "r"(word));
}

__device__ inline void store_status(unsigned long long* status, unsigned long long word) {
  asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(status), "l"(word));
}
