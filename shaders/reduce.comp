#version 450
// Sums n elements of type T in one launch, at the speed of memory. The order of the additions is
// fixed by n, BLOCK, ITEMS and the grid alone, so floats give the same bits at every width, if
// the device rounds to nearest. CUDA promises that, and Vulkan does not.
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model

#if IS_FLOAT
#define T float
#define Quad vec4
#else
#define T uint
#define Quad uvec4
#endif

#include "block_sum.glsl"
#include "library.glsl"

layout(binding = 0) readonly buffer X { T x[]; };
layout(binding = 0) readonly buffer Quads { Quad quads[]; };
layout(binding = 1) writeonly buffer Y { T y[]; };
layout(binding = 2) queuefamilycoherent buffer Partials { T partials[]; };
layout(binding = 3) buffer Finished { uint finished; };
layout(push_constant) uniform Args { uint n; LIBRARY_ARGS };
#include "library_count.glsl"

// The blocks take tiles in turn. All of a tile's 16-byte loads are in flight before the first is used.
T thread_sum() {
  const uint kTile = BLOCK * ITEMS;
  const uint count = n / 4;
  precise Quad sum = Quad(0);
  uint start = gl_WorkGroupID.x * kTile;
  for (; start + kTile <= count; start += gl_NumWorkGroups.x * kTile) {
    Quad loaded[ITEMS];
    [[unroll]] for (uint item = 0; item < ITEMS; ++item) loaded[item] = quads[start + item * BLOCK + thread_index()];
    [[unroll]] for (uint item = 0; item < ITEMS; ++item) sum += loaded[item];
  }
  if (start < count) {
    Quad loaded[ITEMS];
    [[unroll]] for (uint item = 0; item < ITEMS; ++item) {
      const uint i = start + item * BLOCK + thread_index();
      loaded[item] = i < count ? quads[i] : Quad(0);
    }
    [[unroll]] for (uint item = 0; item < ITEMS; ++item) sum += loaded[item];
  }

  precise T total = (sum.x + sum.y) + (sum.z + sum.w);
  if (global_index() < n % 4) total += x[count * 4 + global_index()];
  return total;
}

// The last block to finish adds up the blocks' sums, and leaves `finished` at 0 for the next call.
shared bool is_last;
void main() {
  const T partial = block_sum(thread_sum());
  if (gl_NumWorkGroups.x == 1) {
    if (thread_index() == 0) y[result_at] = partial;
    return;
  }
  if (thread_index() == 0) {
    partials[gl_WorkGroupID.x] = partial;
    is_last = atomicAdd(finished, 1u, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease) == gl_NumWorkGroups.x - 1;
  }
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer | gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
  if (!is_last) return;

  precise T total = T(0);
  for (uint i = thread_index(); i < gl_NumWorkGroups.x; i += BLOCK) total += partials[i];
  total = block_sum(total);
  if (thread_index() == 0) {
    y[result_at] = total;
    atomicStore(finished, 0u, gl_ScopeQueueFamily, 0, 0);
  }
}
