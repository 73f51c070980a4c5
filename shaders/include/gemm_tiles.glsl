// What the forms of gemm share. Its twin is cuda/kernels/include/gemm_tiles.cuh.
#include "unrolled.glsl"

// Where this block's tile of c starts. Blocks go down a band of rows before they go across, so that
// those which run together read few rows of a and few columns of b, and L2 holds them.
uvec2 tile_origin() {
  const uint first = gl_WorkGroupID.y / BAND * BAND;
  const uint rows = min(BAND, gl_NumWorkGroups.y - first);
  const uint index = (gl_WorkGroupID.y - first) * gl_NumWorkGroups.x + gl_WorkGroupID.x;
  return uvec2(index / rows * TILE_N, (first + index % rows) * TILE_M);
}

// Too few tiles would leave SMs idle. Then k is split along the grid's z, and each part has a c of
// its own, below the last, for gemm_sum.comp to add up.
uint part_depth(uint k) { return IS_SPLIT == 1 ? k / gl_NumWorkGroups.z : k; }
uint first_depth(uint k) { return IS_SPLIT * gl_WorkGroupID.z * part_depth(k); }
uint first_row() { return IS_SPLIT * gl_WorkGroupID.z * gl_NumWorkGroups.y * TILE_M; }

// Where a slab of this part starts. Loads that run ahead of the end get the last slab again.
uint slab_depth(uint k, uint slab) {
  return first_depth(k) + min(slab * TILE_K, part_depth(k) - TILE_K);
}
