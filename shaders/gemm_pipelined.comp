#version 450
// c = a * b with VK_NV_cooperative_matrix2. A matrix belongs to the whole block, and the driver
// does the staging that gemm_staged.comp, and this shader's twin, spell out.
#extension GL_NV_cooperative_matrix2 : require
#include "matrices.glsl"
#include "gemm_tiles.glsl"

layout(binding = 0) readonly buffer A { IN a[]; };
layout(binding = 1) readonly buffer B { IN b[]; };
layout(binding = 2) writeonly buffer C { SUM c[]; };
layout(push_constant) uniform Args { uint n, k; };

#define Tile(type, rows, columns, use) coopmat<type, gl_ScopeWorkgroup, rows, columns, use>

// The mask changes nothing, but shows the compiler that 16-byte loads are aligned.
tensorLayoutNV<2> matrix_of(uint rows, uint columns) {
  return setTensorLayoutStrideNV(setTensorLayoutDimensionNV(createTensorLayoutNV(2), rows, columns), columns & ~15u, 1);
}

void main() {
  const uvec2 origin = tile_origin();
  const uint m = gl_NumWorkGroups.y * TILE_M;
  Tile(SUM, TILE_M, TILE_N, gl_MatrixUseAccumulator) sums = Tile(SUM, TILE_M, TILE_N, gl_MatrixUseAccumulator)(0);
  [[dont_unroll]] for (uint first = first_depth(k); first < first_depth(k) + part_depth(k); first += UNROLL * TILE_K) {
    FOR(slab, UNROLL) {
      const uint depth = (first & ~15u) + slab * TILE_K;
      Tile(IN, TILE_M, TILE_K, gl_MatrixUseA) from_a;
      Tile(IN, TILE_K, TILE_N, gl_MatrixUseB) from_b;
      coopMatLoadTensorNV(from_a, a, 0, sliceTensorLayoutNV(matrix_of(m, k), origin.y, TILE_M, depth, TILE_K));
#if B_BY_COLUMNS
      coopMatLoadTensorNV(from_b, b, 0, sliceTensorLayoutNV(matrix_of(n, k), origin.x, TILE_N, depth, TILE_K), createTensorViewNV(2, false, 1, 0));
#else
      coopMatLoadTensorNV(from_b, b, 0, sliceTensorLayoutNV(matrix_of(k, n), depth, TILE_K, origin.x, TILE_N));
#endif
      sums = coopMatMulAdd(from_a, from_b, sums);
    }
  }
  coopMatStoreTensorNV(sums, c, 0, sliceTensorLayoutNV(matrix_of(first_row() + m, n), first_row() + origin.y, TILE_M, origin.x, TILE_N));
}
