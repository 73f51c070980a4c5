// What the forms of gemm share. Its twin is cuda/kernels/include/gemm_tiles.cuh.

#define FOR(i, count) [[unroll]] for (uint i = 0; i < (count); ++i)

// Where this block's tile of c starts. Blocks go down a band of rows before they go across, so that
// those which run together read few rows of a and few columns of b, and L2 holds them.
uvec2 tile_origin() {
  const uint first = gl_WorkGroupID.y / BAND * BAND;
  const uint rows = min(BAND, gl_NumWorkGroups.y - first);
  const uint index = (gl_WorkGroupID.y - first) * gl_NumWorkGroups.x + gl_WorkGroupID.x;
  return uvec2(index / rows * TILE_N, (first + index % rows) * TILE_M);
}
