#version 450
// Every function of cuda_warp.glsl, to be held to the real intrinsics. Each block is one warp.
#include "typed.glsl"

layout(binding = 0) readonly buffer X { uvec2 x[]; };
layout(binding = 1) writeonly buffer Y { uvec2 y[]; };

uint at;
void put(uvec2 words) { y[at++] = words; }

// Block (x, y) tries the offset x - 64 at the width 2^y, or with no width in the last row.
void shuffles() {
  const T v = from_words(x[lane()]);
  const int offset = int(gl_WorkGroupID.x) - 64;
  const uint width = 1u << gl_WorkGroupID.y;
  at = ((gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x) * kWidth + lane()) * 4;
  if (gl_WorkGroupID.y + 1 < gl_NumWorkGroups.y) {
    put(words_of(shfl(v, offset + 3 * lane(), width)));
    put(words_of(shfl_up(v, offset, width)));
    put(words_of(shfl_down(v, offset, width)));
    put(words_of(shfl_xor(v, offset, width)));
  } else {
    put(words_of(shfl(v, offset + 3 * lane())));
    put(words_of(shfl_up(v, offset)));
    put(words_of(shfl_down(v, offset)));
    put(words_of(shfl_xor(v, offset)));
  }
}

// Masks take two entries, for the four words that they have in GLSL.
void put_mask(uvec4 mask) {
  put(mask.xy);
  put(mask.zw);
}

void votes() {
  const T v = from_words(x[global_index()]);
  const bool vote = any(bvec2((words_of(v).x & 1) != 0, false));  // GLSL's own any() still works.
  at = global_index() * RESULTS;
  const uvec4 mask = ballot(vote);
  bool all_equal;
  put_mask(activemask());
  put_mask(mask);
  put_mask(match_any(v));
  put_mask(match_all(v, all_equal));
  put_mask(lanemask_eq());
  put_mask(lanemask_lt());
  put_mask(lanemask_le());
  put_mask(lanemask_gt());
  put_mask(lanemask_ge());
  put(uvec2(all(vote), any(vote)));
  put(uvec2(uni(vote), all_equal));
  put(uvec2(popc(mask), ffs(mask)));
  put(uvec2(popc(~mask), ffs(~mask)));
  put(uvec2(laneid(), 0));
  put(words_of(reduce_min(v)));
  put(words_of(reduce_max(v)));
}

void sums() {
  const T v = from_words(x[global_index()]);
  at = global_index() * RESULTS;
  put(words_of(inclusive_scan(v)));
  put(words_of(exclusive_scan(v)));
  put(words_of(reduce_add(v)));
  put(words_of(reduce_min(v)));
  put(words_of(reduce_max(v)));
#if !IS_FLOAT
  put(words_of(reduce_and(v)));
  put(words_of(reduce_or(v)));
  put(words_of(reduce_xor(v)));
#endif
}

void main() { KERNEL(); }
