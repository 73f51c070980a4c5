// What the exercises share. Its twin is shaders/include/lanes.glsl.
#pragma once

constexpr unsigned kWidth = 32;
constexpr unsigned kAllLanes = 0xffffffffu;

// For 1D blocks of whole warps. CUDA fills warps in the order of the thread index.
__device__ inline unsigned lane() { return threadIdx.x % kWidth; }
__device__ inline unsigned warp() { return threadIdx.x / kWidth; }
__device__ inline unsigned thread_index() { return threadIdx.x; }
__device__ inline unsigned global_index() { return blockIdx.x * blockDim.x + thread_index(); }
__device__ inline unsigned lanemask_lt() { return (1u << lane()) - 1; }

// GLSL's is in cuda_warp.glsl.
template <class Number>
__device__ inline Number inclusive_scan(Number sum) {
#pragma unroll
  for (unsigned offset = 1; offset < kWidth; offset *= 2) {
    const Number below = __shfl_up_sync(kAllLanes, sum, offset);
    if (lane() >= offset) sum += below;
  }
  return sum;
}

// Three instructions of work that lose no bits and that a compiler cannot fold.
__device__ inline unsigned churn(unsigned value, unsigned salt) {
  return (value ^ (value >> 15)) * 0x2c1b3c6du + salt;
}

// Unrolled by hand, since the compilers would unroll it differently, and the loop's own
// instructions take time too.
__device__ inline unsigned churn_repeatedly(unsigned value, unsigned salt, unsigned steps) {
#ifndef ROLLED
#pragma unroll 1
  for (; steps >= 16; steps -= 16) {
#pragma unroll
    for (unsigned step = 0; step < 16; ++step) value = churn(value, salt);
  }
#endif
#pragma unroll 1
  for (; steps > 0; --steps) value = churn(value, salt);
  return value;
}
