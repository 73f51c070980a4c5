#version 450
// A dot product. Each thread strides over the arrays, each block adds up its threads, and the
// kernels differ in how the blocks are joined.
#extension GL_EXT_shader_atomic_float : require
#define T float
#include "block_sum.glsl"
#include "shared_tree.glsl"

layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) buffer Result { float result; };
layout(binding = 3) coherent buffer Join {
  uint lock;
  float locked_sum;
  float fallback_sum;
} join;
layout(push_constant) uniform Args { uint n, spins; };

float products() {
  float sum = 0.0;
  for (uint i = global_index(); i < n; i += gl_NumWorkGroups.x * BLOCK) sum += a[i] * b[i];
  return sum;
}

// One thread a block takes the lock: a whole warp that tried could starve in Vulkan. No block is
// promised progress while another spins, so one that runs out of spins adds atomically elsewhere.
void with_lock() {
  const float sum = shared_tree_sum(products());
  if (thread_index() != 0) return;

  bool locked = false;
  for (uint spin = 0; spin < spins && !locked; ++spin) locked = atomicCompSwap(join.lock, 0, 1) == 0;
  if (locked) {
    memoryBarrierBuffer();
    join.locked_sum = join.locked_sum + sum;
    memoryBarrierBuffer();
    atomicExchange(join.lock, 0);
  } else {
    atomicAdd(join.fallback_sum, sum);
  }
}

void after_lock() {
  if (thread_index() == 0) result = join.locked_sum + join.fallback_sum;
}

void with_atomic() {
  const float sum = shared_tree_sum(products());
  if (thread_index() == 0) atomicAdd(result, sum);
}

void with_shuffles() {
  const float sum = block_sum(products());
  if (thread_index() == 0) atomicAdd(result, sum);
}

void main() { KERNEL(); }
