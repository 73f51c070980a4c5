// What the exercises share. Its twin is cuda/kernels/include/lanes.cuh.
#ifndef LANES_GLSL
#define LANES_GLSL

#include "cuda_warp.glsl"

// The host chooses the block, as it does in CUDA.
layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;

#define kWidth gl_SubgroupSize

// For 1D blocks of whole warps. Vulkan does not tie lanes to gl_LocalInvocationIndex, so a thread
// whose neighbours matter takes its index from its lane.
uint lane() { return gl_SubgroupInvocationID; }
uint warp() { return gl_SubgroupID; }
uint thread_index() { return warp() * kWidth + lane(); }
uint global_index() { return gl_WorkGroupID.x * gl_WorkGroupSize.x + thread_index(); }

// Three instructions of work that lose no bits and that a compiler cannot fold.
uint churn(uint value, uint salt) { return (value ^ (value >> 15)) * 0x2c1b3c6du + salt; }

// Unrolled by hand, since the compilers would unroll it differently, and the loop's own
// instructions take time too.
uint churn_repeatedly(uint value, uint salt, uint steps) {
#ifndef ROLLED
  [[dont_unroll]] for (; steps >= 16; steps -= 16) {
    [[unroll]] for (uint step = 0; step < 16; ++step) value = churn(value, salt);
  }
#endif
  [[dont_unroll]] for (; steps > 0; --steps) value = churn(value, salt);
  return value;
}

#endif
